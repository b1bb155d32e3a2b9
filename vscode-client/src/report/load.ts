import type * as vscode from "vscode";
import { groupFindings } from "../findings";
import { messageOf } from "../plainText";
import type { CheckResult } from "../protocol";
import type { Server } from "../server";
import { fileName } from "../wording";
import type { Place, RunSummary, ToView } from "./messages";

type RunIdentity = Pick<RunSummary, "path" | "run" | "expect_fail">;

/** What the report view is about. Loading keeps it up to date. */
export interface ReportTarget {
  uri: vscode.Uri;
  /** One `trace` line, from 0, and its pattern, by which it is found again when the lines above it change. */
  line?: number;
  pattern?: string;
  /** The log or the recording of one run, in place of the plan's own traces. */
  log?: string;
  /** A check that is already under way. It serves the first load only. */
  result?: Promise<CheckResult | undefined>;
  chosen?: RunIdentity;
  /** The call to select when the run is first shown. */
  call?: Place;
}

const MOST_GROUPS = 200;

export async function loadReport(
  server: Server,
  subject: ReportTarget,
  token: vscode.CancellationToken,
): Promise<ToView> {
  const uri = subject.uri.toString();
  const plan = fileName(subject.uri.path);
  const started = subject.result;
  subject.result = undefined;
  await followLine(server, subject);
  const result = await (started ??
    server.request("planbound/check", { uri, line: subject.line, path: subject.log }, token));
  if (!result) {
    return { kind: "nothing", plan, message: "The check did not finish." };
  }

  const runs = result.traces.map((trace) => ({
    ...trace,
    findings: undefined,
    title: subject.log && "The agent's run",
  }));
  const run = runs.find((each) => isSameRun(each, subject.chosen)) ?? runs.find(({ passed }) => !passed) ?? runs[0];
  if (!run) {
    return { kind: "nothing", plan, message: result.message ?? "No trace was checked." };
  }
  // Staying on a failed run lets the user watch it turn green. One that passed gives way to any that starts to fail.
  subject.chosen ??= run.passed ? undefined : run;
  const shown = runs.indexOf(run);
  const findings = result.traces[shown]?.findings ?? [];

  // The run that is shown may have passed while another line of the plan fails for want of a file.
  const missing = (result.scenarios ?? []).filter(({ status, files }) => status === "failed" && files.length === 0);
  const problems = [result.message, ...missing.map(({ pattern }) => `no file matches \`${pattern}\``)];
  let warning = problems.filter(Boolean).join("\n") || undefined;
  const timeline = await server
    .request("planbound/timeline", { uri, path: run.path, run: run.run }, token)
    .catch((error: unknown) => {
      warning = messageOf(error);
      return { budgets: [], calls: [] };
    });
  const groups = groupFindings(findings).slice(0, MOST_GROUPS);
  return {
    kind: "report",
    plan,
    runs,
    shown,
    findings: groups,
    findingCount: findings.length,
    timeline,
    warning,
    call: subject.call,
  };
}

function isSameRun(run: RunSummary, other: RunIdentity | undefined): boolean {
  return run.path === other?.path && run.run === other.run && run.expect_fail === other.expect_fail;
}

async function followLine(server: Server, subject: ReportTarget): Promise<void> {
  const { line, pattern } = subject;
  if (line === undefined) {
    return;
  }
  const scenarios = await server.request("planbound/scenarios", { uri: subject.uri.toString() });
  const [nearest] = scenarios
    .filter((scenario) => pattern === undefined || scenario.pattern === pattern)
    .sort((a, b) => Math.abs(a.line - 1 - line) - Math.abs(b.line - 1 - line));
  subject.line = nearest && nearest.line - 1;
  subject.pattern = nearest?.pattern;
}
