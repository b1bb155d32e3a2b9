// What the extension and the report view say to each other.
import type { FindingGroup } from "../findings";
import type { Timeline, TraceResult } from "../protocol";

export type RunSummary = Omit<TraceResult, "findings"> & { title?: string };

export interface Report {
  kind: "report";
  plan: string;
  runs: RunSummary[];
  /** The index in `runs` of the run that the rest describes. */
  shown: number;
  findings: FindingGroup[];
  findingCount: number;
  timeline: Timeline;
  /** Why a part of the check could not be done. */
  warning?: string;
  /** The call to select, if the run is new to the view. */
  call?: Place;
}

export type ToView = Report | { kind: "checking"; plan: string } | { kind: "nothing"; plan: string; message: string };

/** A line, from 1. With no path it is in the plan itself. */
export interface Place {
  path: string | null;
  line: number;
}

export type FromView = { kind: "ready" } | { kind: "choose"; run: RunSummary } | ({ kind: "open" } & Place);
