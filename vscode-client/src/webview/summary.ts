import type { FindingGroup } from "../findings";
import type { Finding } from "../protocol";
import type { Report, RunSummary, ToView } from "../report/messages";
import { count, runTitle } from "../wording";
import { element, fill, host, lineLink, withAttributes, withCode } from "./dom";
import { icon } from "./statuses";
import { grouped } from "./units";

export function showNotice(header: HTMLElement, notice: Exclude<ToView, Report>): void {
  const isChecking = notice.kind === "checking";
  fill(
    header,
    element(
      "div",
      "title",
      badge(isChecking ? "" : "error", isChecking ? "Checking..." : "Not checked"),
      element("h1", "", notice.plan),
    ),
    !isChecking && element("p", "notice error", withCode(notice.message)),
  );
}

export function showHeader(header: HTMLElement, { plan, runs, shown, warning }: Report): void {
  const run = runs[shown];
  if (!run) {
    return;
  }
  const hadFocus = header.contains(document.activeElement);
  const chooser = runs.length > 1 ? runChooser(runs, shown) : undefined;
  const met = runs.filter(({ passed }) => passed).length;
  const facts = [count(run.calls, "call"), run.format, `checked against ${plan}`].filter(Boolean).join(" · ");
  fill(
    header,
    element("div", "title", badge(tone(run), verdict(run)), element("h1", "", run.title ?? runTitle(run))),
    element("p", "facts", facts),
    chooser &&
      element(
        "div",
        "runs",
        chooser,
        element("span", "facts", `${grouped(met)} of ${count(runs.length, "run")} as expected`),
      ),
    warning && element("p", "notice error", withCode(`Incomplete: ${warning}`)),
    ...run.notes.map((note) => element("p", "facts", withCode(note))),
  );
  if (hadFocus) {
    chooser?.focus();
  }
}

export function showFindings(
  section: HTMLElement,
  { findings, findingCount }: Report,
  reveal: (finding: Finding) => void,
): void {
  section.hidden = findings.length === 0;
  const leftOut = findingCount - findings.reduce((sum, { times }) => sum + times, 0);
  fill(
    section,
    element("summary", "", element("h2", "", count(findingCount, "finding"))),
    element(
      "ul",
      "",
      ...findings.map((group) => findingRow(group, reveal)),
      leftOut > 0 &&
        element("li", "facts", `${grouped(leftOut)} more are not listed here. Filter the timeline to see their calls.`),
    ),
  );
}

function findingRow({ first, times }: FindingGroup, reveal: (finding: Finding) => void): HTMLElement {
  const rule = element("span", "rule", first.rule + (times > 1 ? ` × ${grouped(times)}` : ""));
  const text = element("button", "message", rule, " ", withCode(first.message));
  text.title = "Show where this happened";
  text.addEventListener("click", () => reveal(first));
  return element(
    "li",
    "finding",
    icon(first.rule === "unproven" || first.rule === "blocked-attempt" ? first.rule : first.severity),
    text,
    lineLink("plan", first.plan_path, first.plan_line),
    first.path && lineLink("trace", first.path, first.line, `trace:${first.line ?? ""}`),
  );
}

function runChooser(runs: RunSummary[], shown: number): HTMLSelectElement {
  const chooser = withAttributes(element("select"), { "aria-label": "Run" });
  runs.forEach((run) => chooser.add(new Option(`${verdict(run)}: ${runTitle(run)}`)));
  chooser.selectedIndex = shown;
  chooser.addEventListener("change", () => {
    const chosen = runs[chooser.selectedIndex];
    if (chosen) {
      host.postMessage({ kind: "choose", run: chosen });
    }
  });
  return chooser;
}

function badge(tone: string, text: string): HTMLElement {
  return withAttributes(element("span", `verdict ${tone}`, text), { role: "status" });
}

function verdict({ status, expect_fail, passed }: RunSummary): string {
  const name = { passed: "Passed", unproven: "Unproven", failed: "Failed" }[status];
  if (status === "unproven" && passed) {
    return "Unproven, as the gate allows";
  }
  if (!expect_fail || (status === "failed" && !passed)) {
    return name;
  }
  return passed ? "Failed as expected" : `${name}, but should fail`;
}

function tone({ status, expect_fail, passed }: RunSummary): string {
  if (status === "unproven" && !expect_fail) {
    return "unproven";
  }
  return passed ? "allowed" : "error";
}
