import * as vscode from "vscode";
import { groupFindings } from "../findings";
import { messageOf, terminalLine } from "../plainText";
import type { CheckResult, TraceResult } from "../protocol";
import type { Server } from "../server";
import { count, runTitle } from "../wording";

/** What a test item checks: a whole file, one `trace` line (from 0), or one file of that line. */
export interface Target {
  uri: vscode.Uri;
  line?: number;
  path?: string;
}

interface Running {
  server: Server;
  run: vscode.TestRun;
  token: vscode.CancellationToken;
  targets: WeakMap<vscode.TestItem, Target>;
  excluded: Set<vscode.TestItem>;
}

const MOST_MESSAGES = 50;

export async function runTests(running: Running, items: readonly vscode.TestItem[]): Promise<void> {
  for (const item of items) {
    const target = running.targets.get(item);
    if (!target || running.excluded.has(item) || running.token.isCancellationRequested) {
      continue;
    }
    const children = [...item.children].map(([, child]) => child);
    const isPlan = target.line === undefined && children.length > 0;
    if (isPlan || children.some((child) => running.excluded.has(child))) {
      await runTests(running, children);
    } else {
      await check(running, item, target, children);
    }
  }
}

async function check(
  { server, run, token, targets }: Running,
  item: vscode.TestItem,
  target: Target,
  files: vscode.TestItem[],
): Promise<void> {
  const leaves = files.length > 0 ? files : [item];
  leaves.forEach((leaf) => run.started(leaf));
  let result: CheckResult;
  try {
    result = await server.request("planbound/check", { ...target, uri: target.uri.toString() }, token);
  } catch (error) {
    if (token.isCancellationRequested) {
      leaves.forEach((leaf) => run.skipped(leaf));
      return;
    }
    result = { status: "error", message: messageOf(error), traces: [] };
  }
  const [scenario] = result.scenarios ?? [];
  for (const leaf of leaves) {
    const path = targets.get(leaf)?.path;
    const traces = result.traces.filter((trace) => path === undefined || trace.path === path);
    for (const trace of traces) {
      const lines = [`${runTitle(trace)}: ${trace.headline}`, ...trace.notes.map((note) => `  ${note}`)];
      run.appendOutput(lines.map(terminalLine).join(""), undefined, leaf);
    }
    const unmet = traces.filter(({ passed }) => !passed);
    const isSubAgentFile = path !== undefined && traces.length === 0 && scenario?.files.includes(path) === false;
    if (unmet.length > 0) {
      run.failed(leaf, unmet.flatMap((trace) => explain(trace, target)).slice(0, MOST_MESSAGES));
    } else if (isSubAgentFile || scenario?.status === "empty") {
      run.skipped(leaf);
    } else if (scenario?.status === "failed" && scenario.files.length === 0) {
      run.failed(leaf, located(scenario.headline, target.uri, target.line ?? 0));
    } else if (traces.length === 0 || (leaf === item && result.status === "error")) {
      run.errored(
        leaf,
        located(result.message ?? scenario?.headline ?? "No trace was checked.", target.uri, target.line ?? 0),
      );
    } else {
      run.passed(leaf);
    }
  }
}

function explain(trace: TraceResult, target: Target): vscode.TestMessage[] {
  if (trace.expect_fail && trace.status !== "failed") {
    return [located(`${runTitle(trace)} was expected to fail, and did not.`, target.uri, target.line ?? 0)];
  }
  const messages = groupFindings(trace.findings).map(({ first, times }) => {
    const text = `${first.rule}: ${first.message}${times > 1 ? ` (${count(times, "time")})` : ""}`;
    return located(text, vscode.Uri.file(first.path ?? trace.path), (first.line ?? 1) - 1);
  });
  return messages.length > 0
    ? messages
    : [located([`${runTitle(trace)}: ${trace.headline}`, ...trace.notes].join("\n"), target.uri, target.line ?? 0)];
}

function located(text: string, uri: vscode.Uri, line: number): vscode.TestMessage {
  const message = new vscode.TestMessage(text); // A string is shown as text, never as Markdown.
  message.location = new vscode.Location(uri, new vscode.Position(Math.max(line, 0), 0));
  return message;
}
