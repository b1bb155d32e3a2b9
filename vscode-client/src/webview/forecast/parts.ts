// Small pieces that the sections of the forecast share.
import type { Fix } from "../../forecast/messages";
import { element, withAttributes } from "../dom";
import { grouped } from "../units";

/** `key` finds the same control again once the page has been redrawn, so that it keeps the focus. */
export function button(
  className: string,
  key: string,
  onClick: () => void,
  ...label: (Node | string)[]
): HTMLButtonElement {
  const made = withAttributes(element("button", className, ...label), { "data-key": key });
  made.addEventListener("click", onClick);
  return made;
}

/** Calls `show` with true while the pointer or the focus is on the element. */
export function whileOn(target: HTMLElement, show: (isOn: boolean) => void): void {
  for (const name of ["pointerenter", "focusin", "pointerleave", "focusout"]) {
    target.addEventListener(name, () => show(name === "pointerenter" || name === "focusin"));
  }
}

export function fixLines(fix: Fix): HTMLElement {
  const rows = fix.lines.flatMap(({ text, agent, replaces }) => [
    replaces && element("code", "removed", `allow ${replaces}`),
    element("code", "added", text, agent.length > 0 && element("span", "facts", `  # for ${agent.join("/")}`)),
  ]);
  return element("div", "lines", ...rows);
}

export function times(number: number): string {
  return ["once", "twice"][number - 1] ?? `${grouped(number)} times`;
}

/** Never 0% of something, nor 100% of not quite all. */
export function share(part: number, whole: number): string {
  const percent = whole ? (100 * part) / whole : 0;
  if (percent > 0 && percent < 10) {
    return percent < 0.1 ? "<0.1%" : `${percent.toFixed(1)}%`;
  }
  return `${Math.min(Math.round(percent), part === whole ? 100 : 99)}%`;
}

export function percentOf(part: number, whole: number): string {
  return `${whole ? (100 * part) / whole : 0}%`;
}
