import type { FromForecastView } from "../forecast/messages";
import type { FromView, Place } from "../report/messages";
import { fileName } from "../wording";

declare function acquireVsCodeApi(): { postMessage(message: FromView | FromForecastView): void };

export const host = acquireVsCodeApi();

type Child = Node | string | false | null | undefined;

/** An element. Strings among its children become text nodes, so they are never read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  fill(made, ...children);
  return made;
}

/** A message with its `quoted` parts in the code font. One whose backticks do not pair up is left as it is. */
export function withCode(message: string): HTMLElement {
  const parts = message.split(/(?<=^|[\s(])`([^`]+)`(?=$|[\s).,:;])/);
  if (parts.some((part) => part.includes("`"))) {
    return element("span", "", message);
  }
  return element("span", "", ...parts.map((part, index) => (index % 2 ? element("code", "quoted", part) : part)));
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function withAttributes<Made extends Element>(
  made: Made,
  attributes: Record<string, string | number | boolean>,
): Made {
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  return made;
}

export function shape(
  tag: "svg" | "path" | "rect",
  attributes: Record<string, string | number>,
  ...children: SVGElement[]
): SVGElement {
  const made = withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  made.append(...children);
  return made;
}

export function open({ path, line }: Place): void {
  host.postMessage({ kind: "open", path, line });
}

/** A link to a line of a file, or nothing if there is no line. */
export function lineLink(
  kind: "plan" | "trace",
  path: string | null,
  line: number | null,
  text?: string,
): HTMLElement | undefined {
  if (!line) {
    return undefined;
  }
  const name = path ? fileName(path) : kind;
  const link = element("button", `link to-${kind}`, text ?? `${name}:${line}`);
  link.title = `Open ${name} at line ${line}`;
  link.addEventListener("click", () => open({ path, line }));
  return link;
}
