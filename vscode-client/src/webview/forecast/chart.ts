import type { Cause, Fix, ForecastRun } from "../../forecast/messages";
import { count, fileName } from "../../wording";
import { element, fill, host, withAttributes } from "../dom";
import { grouped } from "../units";
import { button, percentOf } from "./parts";

/** What the bars stress: the calls of one cause, or what a fix would leave. */
export type Emphasis = { cause: Cause } | { fix: Fix } | undefined;

const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** One bar a run, oldest first. The bars outlast an edit, so they are seen to shrink. */
export class Chart {
  private readonly bars = withAttributes(element("div", "bars"), {
    role: "listbox",
    tabindex: 0,
    "aria-label": "Runs, oldest first. Enter opens a run's report.",
    "aria-orientation": "horizontal",
  });
  private readonly scale = withAttributes(element("div", "scale"), { "aria-hidden": true });
  private readonly dates = withAttributes(element("div", "dates"), { "aria-hidden": true });
  private readonly legend = element("div", "legend");
  private readonly caption = element("div", "caption");
  readonly root = element(
    "section",
    "chart",
    element("div", "heading", element("h2", "", "By run"), this.legend),
    element("div", "plot", this.scale, this.bars, this.dates),
    this.caption,
  );
  private runs: ForecastRun[] = [];
  private selected = -1;
  private top = 0;

  constructor() {
    this.bars.addEventListener("keydown", (event) => this.onKey(event));
    this.bars.addEventListener("pointermove", (event) => this.select(this.indexOf(event)));
    this.bars.addEventListener("click", (event) => openReport(this.runs[this.indexOf(event)]));
  }

  load(runs: ForecastRun[]): void {
    const chosen = this.runs[this.selected];
    const most = Math.max(...runs.map(({ asked, denied }) => asked + denied));
    const isSame = runs.length === this.runs.length && runs.every(({ path }, index) => path === this.runs[index]?.path);
    // The scale stays while a fix lowers the bars, or they would seem not to move.
    this.top = isSame && most <= this.top && most > this.top / 8 ? this.top : roundedUp(most);
    this.runs = runs;
    if (!isSame) {
      fill(this.bars, ...runs.map((_, index) => bar(index)));
    }
    runs.forEach((run, index) =>
      this.bars.children[index]?.setAttribute("aria-label", `${titleOf(run)}: ${figures(run)}`),
    );
    fill(this.scale, ...[this.top, this.top / 2, 0].map((level) => element("span", "", grouped(level))));
    const ends = new Set([runs[0], runs.at(-1)].map((run) => DAY.format((run?.modified ?? 0) * 1000)));
    fill(this.dates, ...[...ends].map((day) => element("span", "", day)));
    const kept = runs.findIndex(({ path, run }) => path === chosen?.path && run === chosen.run);
    this.selected = -1;
    this.select(kept >= 0 ? kept : runs.length - 1);
    this.stress(undefined);
  }

  stress(emphasis: Emphasis): void {
    const cause = emphasis && "cause" in emphasis ? emphasis.cause : undefined;
    const fix = emphasis && "fix" in emphasis ? emphasis.fix : undefined;
    const own = new Map(cause?.calls_by_run);
    this.runs.forEach(({ asked, denied }, index) => {
      const calls = own.get(index) ?? 0;
      const ofCause = cause?.answer === "deny" ? [0, calls] : [calls, 0];
      const [questions = 0, denials = 0] = cause ? ofCause : (fix?.left_by_run[index] ?? [asked, denied]);
      const rest = Math.max(0, asked + denied - questions - denials);
      const parts = this.bars.children[index]?.children ?? [];
      [denials, questions, rest].forEach((size, position) => {
        const part = parts[position] as HTMLElement;
        part.style.height = percentOf(size, this.top);
        part.classList.toggle("some", size > 0);
      });
    });
    this.root.dataset.stress = cause ? "cause" : fix ? "fix" : "";
    const key = (className: string, label: string) => element("span", "", element("i", `${className} some`), label);
    fill(
      this.legend,
      cause?.answer !== "deny" && key("asked", cause ? "this cause" : fix ? "left" : "questions"),
      (cause ? cause.answer === "deny" : this.runs.some(({ denied }) => denied)) &&
        key("denied", cause ? "this cause" : "denied"),
      emphasis && key("rest", cause ? "others" : "saved"),
    );
  }

  private select(index: number): void {
    const run = this.runs[index];
    if (!run || index === this.selected) {
      return;
    }
    this.selected = index;
    [...this.bars.children].forEach((each, position) => each.setAttribute("aria-selected", String(position === index)));
    this.bars.setAttribute("aria-activedescendant", `run-${index}`);
    const title = withAttributes(
      button("link", "run", () => openReport(run), titleOf(run)),
      { title: "Open this run's report" },
    );
    fill(this.caption, title, element("span", "facts", `${figures(run)} · ${MOMENT.format(run.modified * 1000)}`));
  }

  private indexOf({ target }: Event): number {
    return [...this.bars.children].findIndex((each) => each.contains(target as Node));
  }

  private onKey(event: KeyboardEvent): void {
    const moves: Record<string, number> = {
      ArrowLeft: this.selected - 1,
      ArrowRight: this.selected + 1,
      Home: 0,
      End: this.runs.length - 1,
    };
    const index = moves[event.key];
    if (index !== undefined) {
      event.preventDefault();
      this.select(index);
    } else if (event.key === "Enter") {
      openReport(this.runs[this.selected]);
    }
  }
}

function bar(index: number): HTMLElement {
  const parts = ["denied", "asked", "rest"].map((name) => element("i", name));
  return withAttributes(element("div", "bar", ...parts), { role: "option", id: `run-${index}` });
}

function openReport(run: ForecastRun | undefined): void {
  if (run) {
    host.postMessage({ kind: "report", path: run.path, run: run.run });
  }
}

function titleOf({ title, path }: ForecastRun): string {
  return title || fileName(path);
}

function figures({ asked, denied, calls }: ForecastRun): string {
  return `${count(asked, "question")}${denied ? `, ${grouped(denied)} denied,` : ""} in ${count(calls, "call")}`;
}

/** A round number whose half is whole. */
function roundedUp(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  const steps = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => Number((step * power).toFixed(1)));
  return steps.find((level) => level >= most && level % 2 === 0) ?? 10 * power;
}
