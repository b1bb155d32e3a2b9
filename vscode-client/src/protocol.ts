// What the server adds to LSP: see docs/protocol.md. Lines in parameters start at 0, and in results at 1.

import type { ForecastAction, ForecastResult } from "./forecast/messages";

export const PLAN_LANGUAGE = "planbound";
export const EFFECTS_LANGUAGE = "planbound-effects";

export interface Requests {
  "planbound/files": [object, string[]];
  "planbound/approval": [{ uri: string }, DiffResult];
  "planbound/enforcement": [{ uri: string }, { state: string; markdown: string }];
  "planbound/scenarios": [{ uri: string }, Scenario[]];
  "planbound/check": [{ uri: string; line?: number; path?: string }, CheckResult];
  "planbound/timeline": [{ uri: string; path: string; run: number }, Timeline];
  "planbound/recentRuns": [{ uri: string }, RecentRun[]];
  "planbound/forecast": [{ uri: string; fixes: boolean }, ForecastResult];
  "planbound/forecastAction": [{ uri: string } & ForecastAction, boolean];
  "planbound/init": [{ folder: string }, InitResult];
}

export interface Scenario {
  line: number;
  pattern: string;
  files: string[];
}

export type TraceStatus = "passed" | "unproven" | "failed";

export interface CheckResult {
  status: TraceStatus | "error";
  message?: string;
  /** One for each `trace` line that was checked. A plan with errors has none. */
  scenarios?: { status: TraceStatus | "error" | "empty"; pattern: string; headline: string; files: string[] }[];
  traces: TraceResult[];
  /** The log that `planbound.showRun` chose. */
  log?: string;
}

export interface TraceResult {
  path: string;
  run: number;
  name: string;
  format: string;
  status: TraceStatus;
  expect_fail: boolean;
  passed: boolean;
  headline: string;
  calls: number;
  notes: string[];
  findings: Finding[];
}

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "info";
  message: string;
  effect: string | null;
  path: string | null;
  line: number | null;
  plan_path: string | null;
  plan_line: number | null;
}

export interface Timeline {
  budgets: Budget[];
  calls: Call[];
}

export interface Budget {
  agent: string;
  effect: string;
  path: string | null;
  line: number | null;
  calls: number | null;
  bytes: number | null;
  expires: number | null;
  /** The limit on the sum of each argument, as a decimal. */
  totals?: Record<string, string>;
}

export type CallStatus = "allowed" | "unproven" | "blocked-attempt" | "not-permitted";

export interface Call {
  tool: string;
  summary: string;
  agent: string;
  path: string;
  line: number;
  time: number | null;
  status: CallStatus;
  effects: DecidedEffect[];
}

export interface DecidedEffect {
  effect: string | null;
  status: CallStatus;
  message: string;
  path: string | null;
  line: number | null;
  budget: number | null;
  bytes: number | null;
  totals?: Record<string, string>;
}

export interface DiffResult {
  requires_approval: boolean;
  markdown: string;
}

export interface Confirmation {
  question: string;
  detail: string;
  action: string;
}

export interface RecentRun {
  path: string;
  format: string;
  modified: number;
  title: string;
}

export interface InitResult {
  path: string;
  created: boolean;
  runs: number;
  /** What was left out, and what deserves a second look. */
  notes: string[];
}
