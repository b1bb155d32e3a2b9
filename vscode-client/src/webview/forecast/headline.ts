// The figures at the top of the forecast, the best fixes, and the notes at its foot.
import type { ChangedCalls, Forecast } from "../../forecast/messages";
import { count, fileName } from "../../wording";
import { element, fill, lineLink, withAttributes, withCode } from "../dom";
import { grouped } from "../units";
import type { Emphasis } from "./chart";
import { button, fixLines, share, times, whileOn } from "./parts";

export function showFigures(root: HTMLElement, { asked, denied, calls, runs, by_run, base }: Forecast): void {
  const quiet = by_run.filter((run) => run.asked + run.denied === 0).length;
  const typical = by_run.map((run) => run.asked).sort((a, b) => a - b)[Math.floor(runs / 2)] ?? 0;
  const figure = (name: string, number: number, noun: string, facts: string, change?: number) =>
    element(
      "div",
      `figure ${name}${number ? "" : " none"}`,
      element("div", "", element("b", "number", grouped(number)), " ", element("span", "noun", noun)),
      element("div", "facts", facts),
      base &&
        Boolean(change) &&
        element(
          "div",
          "change",
          `${grouped(Math.abs(change ?? 0))} ${(change ?? 0) < 0 ? "fewer" : "more"} than ${base.ref}`,
        ),
    );
  fill(
    root,
    figure(
      "questions",
      asked,
      asked === 1 ? "question" : "questions",
      `${share(asked, calls)} of ${count(calls, "call")}`,
      base && asked - base.asked,
    ),
    runs > 1 &&
      figure("typical", typical, "in a typical run", `${grouped(quiet)} of ${count(runs, "run")} undisturbed`),
    figure(
      "stopped",
      denied,
      "denied",
      denied ? `${share(denied, calls)} of calls` : "nothing is stopped",
      base && denied - base.denied,
    ),
  );
}

export function showBestFixes(
  root: HTMLElement,
  forecast: Forecast,
  stress: (emphasis: Emphasis) => void,
  apply: () => void,
): void {
  const fix = forecast.best_fixes;
  root.hidden = !fix;
  if (!fix) {
    return;
  }
  const lines = count(fix.lines.length, "line");
  const action = button(
    "action primary",
    "best",
    apply,
    `Add ${fix.lines.length === 1 ? "this line" : `these ${lines}`}`,
  );
  const promise = element(
    "p",
    "promise",
    element("b", "", count(fix.saves, "fewer question")),
    ` with ${lines}: from ${grouped(forecast.asked)} to ${grouped(fix.asked)} (${share(fix.asked, forecast.calls)} of calls)`,
  );
  const card = element("div", "card", element("h2", "", "Best fixes"), promise, fixLines(fix), action);
  whileOn(card, (isOn) => stress(isOn ? { fix } : undefined));
  fill(root, card);
}

export function showChange(root: HTMLElement, { base }: Forecast): void {
  const groups: [string, ChangedCalls][] = base
    ? [
        ["Now run unasked", base.let_through],
        ["Now ask", base.now_asked],
        ["Now denied", base.now_denied],
      ]
    : [];
  const changed = groups.filter(([, { calls }]) => calls > 0);
  root.hidden = changed.length === 0;
  const row = ({ summary, times: repeats }: ChangedCalls["examples"][number]) =>
    element(
      "li",
      "example",
      withAttributes(element("span", "facts", `${grouped(repeats)}×`), { "aria-label": times(repeats) }),
      element("code", "", summary),
    );
  fill(
    root,
    element("h2", "", "What your edits change"),
    ...changed.flatMap(([title, { calls, examples }]) => [
      element("p", "", `${title}: ${count(calls, "call")}`),
      element("ul", "examples", ...examples.slice(0, 4).map(row)),
    ]),
  );
}

export function showNotes(root: HTMLElement, { unreadable, unattended, by_run, more_causes }: Forecast): void {
  const partial = by_run.filter(({ gaps }) => gaps > 0).length;
  const notes = [
    "A call with several causes counts under each. Every saving is measured by replaying the runs with its lines.",
    more_causes > 0 && `${count(more_causes, "rarer cause")} not listed: \`planbound runs --all\` has them.`,
    unattended > 0 &&
      `${grouped(unattended)} of the questions came in runs without prompts, where the hook denies instead.`,
    partial > 0 && `Some calls are missing from the recordings of ${count(partial, "run")}.`,
  ];
  fill(
    root,
    unreadable.length > 0 && element("h2", "", `${count(unreadable.length, "run")} left out`),
    ...unreadable.map(({ path, reason }) =>
      element(
        "p",
        "notice warning",
        lineLink("trace", path, 1, fileName(path)),
        " ",
        withCode(
          reason
            .replace(path, "")
            .replace(/^:(\d+:)?/, "")
            .trim(),
        ),
      ),
    ),
    ...notes.map((note) => note && element("p", "facts", withCode(note))),
  );
}
