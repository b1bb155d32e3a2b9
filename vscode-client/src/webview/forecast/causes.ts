import type { Cause, Example, Forecast } from "../../forecast/messages";
import { count } from "../../wording";
import { element, fill, host, lineLink, withAttributes, withCode } from "../dom";
import { grouped } from "../units";
import type { Emphasis } from "./chart";
import { button, fixLines, percentOf, times, whileOn } from "./parts";

interface Group {
  name: string;
  title: string;
  advice: string;
  first: number;
  holds: (cause: Cause) => boolean;
}

const GROUPS: Group[] = [
  {
    name: "ordinary",
    title: "Why it would ask",
    advice: "",
    first: 6,
    holds: ({ answer, risk }) => answer === "ask" && !risk,
  },
  {
    name: "risky",
    title: "Worth a question",
    advice: "These publish, destroy or reveal. The best fixes never allow them.",
    first: 4,
    holds: ({ answer, risk }) => answer === "ask" && risk !== null,
  },
  { name: "denials", title: "Denied", advice: "", first: 4, holds: ({ answer }) => answer === "deny" },
];

/** The ranked causes. What is unfolded stays so while the plan is edited. */
export class Causes {
  readonly root = element("div", "causes");
  private readonly unfolded = new Set<string>();

  constructor(
    private readonly stress: (emphasis: Emphasis) => void,
    private readonly apply: (cause: number) => void,
    private readonly redraw: () => void,
  ) {
    this.root.addEventListener("keydown", (event) => this.onKey(event));
  }

  show(forecast: Forecast): void {
    fill(this.root, ...GROUPS.map((group) => this.section(group, forecast)));
  }

  private section({ name, title, advice, first, holds }: Group, forecast: Forecast): HTMLElement | false {
    const causes = forecast.causes.filter(holds);
    const isWhole = this.unfolded.has(name);
    const canFold = causes.length > first + 1;
    const shown = isWhole || !canFold ? causes : causes.slice(0, first);
    const label = isWhole ? "Show fewer" : `Show ${count(causes.length - first, "more cause")}`;
    return (
      causes.length > 0 &&
      element(
        "section",
        name,
        element("div", "heading", element("h2", "", title), advice && element("span", "facts", advice)),
        element("ul", "", ...shown.map((cause) => this.row(cause, forecast))),
        canFold && button("link more step", name, () => this.toggle(name), label),
      )
    );
  }

  private row(cause: Cause, forecast: Forecast): HTMLElement {
    const key = JSON.stringify([cause.answer, cause.kind, cause.subject, cause.agent, cause.line?.text, cause.risk]);
    const isOpen = this.unfolded.has(key);
    const weight = element("i", "weight");
    weight.style.width = percentOf(cause.calls, forecast.causes[0]?.calls ?? 0);
    const summary = button(
      "summary step",
      key,
      () => this.toggle(key),
      element("span", "calls", element("b", "", grouped(cause.calls)), weight),
      element(
        "span",
        "about",
        element("span", "subject", withCode(capitalized(cause.subject))),
        cause.risk && element("span", "verdict error", cause.risk),
        element("span", "facts", withCode([cause.explanation, ...answers(cause)].join(" · "))),
      ),
    );
    withAttributes(summary, { "aria-expanded": isOpen, title: isOpen ? "Hide the examples" : "Show examples" });
    const row = element(
      "li",
      "cause",
      summary,
      this.remedy(cause, forecast, key),
      isOpen && element("ul", "examples", ...cause.examples.map((each) => example(each, forecast, key))),
    );
    whileOn(summary, (isOn) => this.stress(isOn ? { cause } : undefined));
    return row;
  }

  private remedy(cause: Cause, forecast: Forecast, key: string): HTMLElement | undefined {
    const { fix, line } = cause;
    if (!fix) {
      const link = line && lineLink("plan", line.path, line.line, line.text);
      return link ? element("div", "remedy", withAttributes(link, { "data-key": `line ${key}` })) : undefined;
    }
    const verb = cause.kind === "limit" ? "Raise" : cause.risk ? "Allow anyway" : "Allow";
    const saves = fix.saves > 0 ? `saves ${grouped(fix.saves)}` : "saves none alone";
    const action = button("action", `fix ${key}`, () => this.apply(forecast.causes.indexOf(cause)), verb);
    withAttributes(action, { "aria-label": `${verb}: ${fix.lines.map(({ text }) => text).join(", ")}; ${saves}` });
    const saving = element("span", fix.saves > 0 ? "saves" : "saves facts", saves);
    if (fix.saves < cause.calls) {
      saving.title = `${count(cause.calls - fix.saves, "call")} would still ask, for this or another cause`;
    }
    const remedy = element("div", "remedy", fixLines(fix), element("span", "offer", saving, action));
    whileOn(remedy, (isOn) => this.stress(isOn ? { fix } : undefined));
    return remedy;
  }

  private toggle(key: string): void {
    if (!this.unfolded.delete(key)) {
      this.unfolded.add(key);
    }
    this.redraw();
  }

  private onKey(event: KeyboardEvent): void {
    const steps = [...this.root.querySelectorAll<HTMLElement>(".step")];
    const here = steps.findIndex((step) => (step.closest(".cause") ?? step).contains(event.target as Node));
    const moves: Record<string, number> = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: steps.length - 1 };
    const next = steps[moves[event.key] ?? -1];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  }
}

function example(
  { summary, times: repeats, tool, reason, run, path, line }: Example,
  forecast: Forecast,
  key: string,
): HTMLElement {
  const show = () => {
    const recorded = forecast.by_run[run];
    if (recorded) {
      host.postMessage({ kind: "report", path: recorded.path, run: recorded.run, call: { path, line } });
    }
  };
  const call = button(
    "example",
    `${key} ${summary}`,
    show,
    element("span", "facts", `${grouped(repeats)}×`),
    element("code", "", summary || tool),
  );
  return element("li", "", withAttributes(call, { title: `${reason}\nShow the latest in its run's report` }));
}

function answers({ said_yes, refused }: Cause): string[] {
  return [said_yes ? `you said yes ${times(said_yes)}` : "", refused ? `refused ${times(refused)}` : ""].filter(
    Boolean,
  );
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
