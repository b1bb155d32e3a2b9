import type { Forecast, ForecastAction, ToForecastView } from "../../forecast/messages";
import { count } from "../../wording";
import { element, fill, host, lineLink, withAttributes, withCode } from "../dom";
import { grouped } from "../units";
import { Causes } from "./causes";
import { Chart, type Emphasis } from "./chart";
import { showBestFixes, showChange, showFigures, showNotes } from "./headline";
import { button, percentOf } from "./parts";

let latest: ToForecastView | undefined;
/** What the sections show. It stays, dimmed, while the plan is half typed. */
let shown: Forecast | undefined;
/** The questions before the last fix, until the figure has answered it. */
let pending: number | undefined;
let beforeFix = 0;

const header = element("header");
const state = withAttributes(element("div", "state"), { role: "status" });
const figures = withAttributes(element("section", "figures"), { "aria-label": "Totals", tabindex: -1 });
const best = element("section", "best");
const change = element("section", "edits");
const notes = element("footer");
const chart = new Chart();
const stress = (emphasis: Emphasis) => chart.stress(emphasis);
const causes = new Causes(stress, applyFix, draw);
const body = element("main", "", element("div", "lead", figures, chart.root), best, causes.root, change);

body.hidden = true;
document.body.append(header, body, notes, state);
window.addEventListener("message", ({ data }: MessageEvent<ToForecastView>) => {
  const { result } = data;
  const isNewPlan = data.plan !== latest?.plan;
  latest = data;
  if (data.refusal || (result.status === "ready" && result.id !== shown?.id) || result.status === "has-errors") {
    pending = undefined;
  }
  if (result.status === "ready") {
    shown = result.fixes === "unmeasured" && shown && !isNewPlan ? withEarlierFixes(result, shown) : result;
    chart.load(result.by_run);
  } else if (isNewPlan || result.status === "no-runs" || result.status === "halted") {
    shown = undefined;
  }
  draw();
});
host.postMessage({ kind: "ready" });

/** Until the new fixes are measured, the old ones hold their places, so that the page does not jump at each key. */
function withEarlierFixes(next: Forecast, earlier: Forecast): Forecast {
  const fixes = new Map(earlier.causes.map(({ subject, kind, fix }) => [kind + subject, fix]));
  const causes = next.causes.map((cause) => ({ ...cause, fix: fixes.get(cause.kind + cause.subject) ?? null }));
  return { ...next, causes, best_fixes: earlier.best_fixes };
}

function act(action: ForecastAction): void {
  host.postMessage({ kind: "act", ...action });
}

function canFix(): boolean {
  return latest?.result.status === "ready" && latest.result.id !== null && pending === undefined;
}

function applyFix(cause?: number): void {
  if (shown?.id && canFix()) {
    pending = beforeFix = shown.asked;
    act({ action: "fix", overview: shown.id, cause });
    draw();
  }
}

function draw(): void {
  if (!latest) {
    return;
  }
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const position = [...document.querySelectorAll(".step")].findIndex((step) =>
    step.closest(".cause")?.contains(focused),
  );
  const runs = shown
    ? `in this project's ${shown.runs === 1 ? "one recent run" : count(shown.runs, "recent run")}`
    : "";
  const again = button("link", "refresh", () => act({ action: "refresh" }), "Refresh");
  again.title = "Read the runs and the disk again";
  fill(
    header,
    element("div", "title", element("h1", "", `What ${latest.plan} would have asked`), shown && again),
    runs &&
      element(
        "p",
        "facts",
        runs,
        Boolean(shown?.unreadable.length) && `, not counting ${grouped(shown?.unreadable.length ?? 0)} left out`,
      ),
  );
  fill(state, ...stateOf(latest));
  state.classList.toggle("floating", Boolean(shown));
  body.hidden = !shown?.runs;
  notes.hidden = !shown;
  body.classList.toggle("stale", latest.result.status === "has-errors");
  body.classList.toggle("measuring", !canFix());
  if (shown) {
    showFigures(figures, shown);
    showBestFixes(best, shown, stress, () => applyFix());
    causes.show(shown);
    showChange(change, shown);
    showNotes(notes, shown);
    body.querySelectorAll(".action").forEach((each) => each.setAttribute("aria-disabled", String(!canFix())));
  }
  if (key && document.hasFocus() && !focused?.isConnected) {
    // A fixed cause is gone, and the next one takes its place under the keyboard.
    const same = [...document.querySelectorAll<HTMLElement>("[data-key]")].find((each) => each.dataset.key === key);
    const next = document.querySelectorAll<HTMLElement>(".step")[position];
    (same?.checkVisibility() ? same : (next ?? figures)).focus({ preventScroll: true });
  }
}

function stateOf({ result, plan, isUnsaved, refusal }: ToForecastView): (Node | string | false | undefined)[] {
  const cancel = button("link", "cancel", () => act({ action: "cancel" }), "Cancel");
  const retry = button("link", "retry", () => act({ action: "refresh" }), "Try again");
  const line = (tone: string, ...parts: (Node | string | false | undefined)[]) =>
    element("p", `notice ${tone}`, ...parts);
  if (refusal) {
    return [line("error", element("span", "", refusal))];
  }
  switch (result.status) {
    case "no-runs":
      return [
        element("p", "", "This project has no recorded runs on this machine yet."),
        element(
          "p",
          "facts",
          withCode(
            "Let an agent work in it. Its runs appear here by themselves, with the questions that this plan would have asked in them.",
          ),
        ),
      ];
    case "halted":
      return [line("warning", element("span", "", `No forecast. ${result.message}.`), retry)];
    case "has-errors": {
      const text = element("span", "", `${plan} has an error${shown ? ", so these figures are from before it" : ""}.`);
      return [line("error", text, lineLink("plan", null, result.line, `Line ${result.line}`))];
    }
    case "working": {
      const done = element("i");
      done.style.width = percentOf(result.fraction, 1);
      return [
        line("info", element("span", "", `${result.message || "Working"}...`), cancel),
        !shown && element("div", "progress", done),
      ];
    }
    case "ready": {
      if (result.fixes === "cancelled") {
        return [line("warning", element("span", "", "The fixes were not measured."), retry)];
      }
      const save = isUnsaved && button("link", "save", () => host.postMessage({ kind: "save" }), "Save");
      if (result.can_undo && beforeFix) {
        const said = element(
          "span",
          "",
          `From ${grouped(beforeFix)} to ${count(result.asked, "question")}.${isUnsaved ? ` ${plan} is not saved.` : ""}`,
        );
        return [
          line(
            "allowed",
            said,
            button("link", "undo", () => act({ action: "undo" }), "Undo"),
            save,
          ),
        ];
      }
      const isFirstMeasure = result.fixes === "unmeasured" && !shown?.causes.some(({ fix }) => fix) && result.asked > 0;
      return [isFirstMeasure && line("info", element("span", "", "Measuring fixes..."), cancel)];
    }
  }
}
