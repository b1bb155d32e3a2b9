// What the server says of a forecast (see docs/protocol.md), and what the extension and the forecast view say to each other.
import type { Place } from "../report/messages";

export interface Fix {
  lines: { text: string; agent: string[]; replaces: string | null }[];
  saves: number;
  /** The questions that would be left. */
  asked: number;
  /** For each run, the questions and the denials that would be left. */
  left_by_run: [number, number][];
}

export interface Example {
  summary: string;
  times: number;
  tool: string;
  reason: string;
  /** An index in `by_run`. */
  run: number;
  path: string;
  line: number;
}

export interface Cause {
  subject: string;
  kind: string;
  answer: "ask" | "deny";
  explanation: string;
  risk: "publishes" | "destroys" | "reveals" | null;
  agent: string[];
  line: { path: string; line: number; text: string } | null;
  calls: number;
  calls_by_run: [number, number][];
  said_yes: number;
  refused: number;
  examples: Example[];
  fix: Fix | null;
}

export interface ForecastRun {
  path: string;
  run: number;
  format: string;
  title: string;
  modified: number;
  calls: number;
  asked: number;
  denied: number;
  gaps: number;
}

export interface ChangedCalls {
  calls: number;
  examples: { summary: string; times: number }[];
}

export interface Forecast {
  status: "ready";
  id: number | null;
  fixes: "measured" | "unmeasured" | "cancelled";
  can_undo: boolean;
  runs: number;
  calls: number;
  asked: number;
  denied: number;
  unattended: number;
  causes: Cause[];
  more_causes: number;
  best_fixes: Fix | null;
  by_run: ForecastRun[];
  unreadable: { path: string; reason: string }[];
  base?: { ref: string; asked: number; denied: number } & Record<
    "let_through" | "now_asked" | "now_denied",
    ChangedCalls
  >;
}

export type ForecastResult =
  | Forecast
  | { status: "working"; message: string; fraction: number }
  | { status: "halted"; message: string }
  | { status: "has-errors"; line: number }
  | { status: "no-runs" };

export interface ForecastAction {
  action: "fix" | "undo" | "cancel" | "refresh";
  overview?: number;
  /** An index in `causes`. Without it, the best fixes are applied. */
  cause?: number;
}

export interface ToForecastView {
  plan: string;
  isUnsaved: boolean;
  result: ForecastResult;
  /** Why the last action was not done. */
  refusal?: string;
}

export type FromForecastView =
  | { kind: "ready" }
  | { kind: "save" }
  | ({ kind: "open" } & Place)
  | ({ kind: "act" } & ForecastAction)
  | { kind: "report"; path: string; run: number; call?: Place };
