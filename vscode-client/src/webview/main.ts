import type { Call, Finding } from "../protocol";
import type { Report, ToView } from "../report/messages";
import { Budgets } from "./budgets";
import { CallList } from "./callList";
import { showCall } from "./callDetail";
import { element, fill, host, open, withAttributes } from "./dom";
import { Filters } from "./filters";
import { Overview } from "./overview";
import { showFindings, showHeader, showNotice } from "./summary";

let calls: Call[] = [];
let shownRun = "";

const header = element("header");
const findings = withAttributes(element("details", "findings"), { open: "" });
const detail = withAttributes(element("section", "detail"), { "aria-label": "The selected call" });
const budgets = new Budgets();
const overview = new Overview(reveal);
const filters = new Filters(() => list.show(calls, filters.matching(calls)));
const list = new CallList((index) => {
  showCall(detail, calls, index);
  budgets.showAt(index);
  overview.mark(index);
});
const body = element(
  "main",
  "",
  element("section", "timeline", element("h2", "", "Timeline"), overview.root, filters.root, list.root),
  element("aside", "", detail, budgets.root),
);

document.body.append(header, findings, body);
window.addEventListener("message", ({ data }: MessageEvent<ToView>) => {
  findings.hidden = body.hidden = data.kind !== "report";
  if (data.kind === "report") {
    showReport(data);
  } else {
    showNotice(header, data);
    // A half-typed line in the plan must not cost the user's place and filters.
    if (data.kind === "checking") {
      fill(detail);
      shownRun = "";
    }
  }
});
window.addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    filters.focus();
  }
});
host.postMessage({ kind: "ready" });

function showReport(report: Report): void {
  const run = report.runs[report.shown];
  const identity = JSON.stringify([report.plan, run?.path, run?.run]);
  const isNewRun = identity !== shownRun;
  shownRun = identity;
  calls = report.timeline.calls;

  showHeader(header, report);
  showFindings(findings, report, revealFinding);
  budgets.load(report.timeline);
  overview.load(calls);
  filters.load(calls, isNewRun);
  list.show(calls, filters.matching(calls));
  // An edit to the plan keeps the user's place.
  if (isNewRun) {
    list.select(undefined);
    list.root.scrollTop = 0;
    if (document.activeElement === document.body && document.hasFocus()) {
      list.root.focus({ preventScroll: true });
    }
    const wanted = calls.findIndex(({ path, line }) => path === report.call?.path && line === report.call.line);
    if (wanted >= 0) {
      reveal(wanted);
    }
  }
}

function revealFinding({ path, line, effect }: Finding): void {
  // One line of a trace may hold many calls.
  const isSource = (call: Call) =>
    call.line === line &&
    call.path === path &&
    (!effect || call.effects.some((each) => each.effect === effect && each.status !== "allowed"));
  const index = calls.findIndex(isSource);
  if (index >= 0) {
    reveal(index);
  } else if (path && line) {
    open({ path, line });
  }
}

function reveal(index: number): void {
  if (!list.has(index)) {
    filters.clear();
  }
  list.select(index);
  list.root.focus();
}
