import type { Budget, Call, Timeline } from "../protocol";
import { count } from "../wording";
import { element, fill, lineLink, withAttributes } from "./dom";
import { clock, decimal, grouped, size } from "./units";

const MOST_BUDGETS = 150;

/** A grant, and each payment from it: the call's index, and the bytes spent up to then. */
interface Ledger {
  budget: Budget;
  paidAt: number[];
  bytesSoFar: number[];
  totalsSoFar: Map<string, number>[];
}

/** A bar for each limit, at the end of the run or just after one call. */
export class Budgets {
  readonly root = element("section", "budgets");
  private ledgers: Ledger[] = [];
  private calls: Call[] = [];

  load({ budgets, calls }: Timeline): void {
    const ledgers = budgets.map((budget): Ledger => ({ budget, paidAt: [], bytesSoFar: [], totalsSoFar: [] }));
    calls.forEach((call, index) => {
      for (const { budget, bytes, totals } of call.effects) {
        const ledger = budget === null ? undefined : ledgers[budget];
        ledger?.paidAt.push(index);
        ledger?.bytesSoFar.push((ledger.bytesSoFar.at(-1) ?? 0) + (bytes ?? 0));
        ledger?.totalsSoFar.push(added(ledger.totalsSoFar.at(-1), totals));
      }
    });
    // Limits come first, and what was used comes before what was not.
    const rank = ({ budget, paidAt }: Ledger) => (isLimited(budget) ? 0 : 1) + (paidAt.length > 0 ? 0 : 2);
    this.ledgers = ledgers.sort((a, b) => rank(a) - rank(b));
    this.calls = calls;
  }

  showAt(index: number | undefined): void {
    const moment = index ?? this.calls.length - 1;
    const time = this.calls[moment]?.time ?? null;
    const leftOut = this.ledgers.length - MOST_BUDGETS;
    this.root.hidden = this.ledgers.length === 0;
    fill(
      this.root,
      element("h2", "", index === undefined ? "Budgets at the end" : `Budgets after call ${grouped(index + 1)}`),
      element(
        "ul",
        "",
        ...this.ledgers.slice(0, MOST_BUDGETS).map((ledger) => budgetRow(ledger, moment, time, index !== undefined)),
        leftOut > 0 && element("li", "facts", `and ${count(leftOut, "more grant")}`),
      ),
    );
  }
}

function budgetRow(
  { budget, paidAt, bytesSoFar, totalsSoFar }: Ledger,
  moment: number,
  time: number | null,
  marksPayer: boolean,
): HTMLElement {
  const payments = countUpTo(paidAt, moment);
  const bytes = bytesSoFar[payments - 1] ?? 0;
  const name = lineLink("plan", budget.path, budget.line, budget.effect) ?? element("code", "", budget.effect);
  const used = budget.calls === null && element("span", "facts", payments === 0 ? "not used" : count(payments, "call"));
  return element(
    "li",
    marksPayer && paidAt[payments - 1] === moment ? "budget paid" : "budget",
    element("div", "name", element("span", "", budget.agent && element("span", "agent", budget.agent), name), used),
    budget.calls !== null && bar(payments, budget.calls, `${grouped(payments)} of ${count(budget.calls, "call")}`),
    budget.bytes !== null && bar(bytes, budget.bytes, `${size(bytes)} of ${size(budget.bytes)}`),
    ...Object.entries(budget.totals ?? {}).map(([argument, limit]) => {
      const total = totalsSoFar[payments - 1]?.get(argument) ?? 0;
      return bar(total, Number(limit), `${decimal(total)} of ${decimal(Number(limit))} ${argument}`);
    }),
    budget.expires !== null &&
      bar(time ?? 0, budget.expires, `${time === null ? "expires at" : `${clock(time)} of`} ${clock(budget.expires)}`),
  );
}

function added(before: Map<string, number> | undefined, amounts: Record<string, string> = {}): Map<string, number> {
  const sums = new Map(before);
  for (const [argument, amount] of Object.entries(amounts)) {
    sums.set(argument, (sums.get(argument) ?? 0) + Number(amount));
  }
  return sums;
}

function bar(used: number, limit: number, text: string): HTMLElement {
  const level = element("div", used >= limit ? "level spent" : "level");
  level.style.width = `${limit > 0 ? Math.min(used / limit, 1) * 100 : 100}%`;
  const attributes = {
    role: "meter",
    "aria-label": text,
    "aria-valuemin": 0,
    "aria-valuemax": limit,
    "aria-valuenow": Math.min(used, limit),
  };
  return element(
    "div",
    "limit",
    withAttributes(element("div", "bar", level), attributes),
    element("span", "amount", text),
  );
}

function isLimited({ calls, bytes, expires, totals }: Budget): boolean {
  return calls !== null || bytes !== null || expires !== null || totals !== undefined;
}

/** How many of these ascending numbers are at most `last`. */
function countUpTo(ascending: number[], last: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    [low, high] = (ascending[middle] ?? Infinity) <= last ? [middle + 1, high] : [low, middle];
  }
  return low;
}
