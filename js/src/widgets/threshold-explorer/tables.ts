/** The confusion table, and the rates that follow from it. */

import { swatch } from "../../charts/legend";
import { type Child, div, html, span } from "../../kit/dom";
import { fixed, percent } from "../../kit/numbers";
import type { Outcome } from "../../kit/outcome";
import { classColor, mix } from "../../kit/palette";
import type { Rates } from "./rates";

export function confusionTable(now: Rates, { labels }: Outcome): HTMLElement {
  const cell = (group: number, people: number, share: number, name: string) =>
    html(
      "td",
      { style: { background: mix(classColor(group), 0.3 * share) } },
      div("sirt-figure", fixed(people, 0)),
      name,
    );
  const row = (group: number, ...cells: Child[]) =>
    html("tr", {}, html("th", { scope: "row" }, swatch(classColor(group)), labels[group]), cells);
  const headings = ["True outcome", "Not flagged", "Flagged"];
  return html(
    "table",
    { class: "sirt-table sirt-confusion", "aria-label": "Confusion table" },
    html(
      "tr",
      {},
      headings.map((heading) => html("th", { scope: "col" }, heading)),
    ),
    row(
      1,
      cell(1, now.missed, 1 - now.sensitivity, "missed"),
      cell(1, now.found, now.sensitivity, "found"),
    ),
    row(
      0,
      cell(0, now.cleared, now.specificity, "rightly cleared"),
      cell(0, now.flagged, 1 - now.specificity, "false alarms"),
    ),
  );
}

export function rateList(now: Rates, { labels }: Outcome): Child {
  const [negative, positive] = labels.map((label) => `“${label}”`);
  const lines: [string, number | null, string][] = [
    ["Sensitivity", now.sensitivity, `of ${positive} are flagged`],
    ["Specificity", now.specificity, `of ${negative} are not flagged`],
    ["Positive predictive value", now.positiveValue, `of the flagged are ${positive}`],
    ["Negative predictive value", now.negativeValue, `of the others are ${negative}`],
    ["F-score", now.fScore, "harmonic mean of the first two; not F1"],
  ];
  return lines.map(([name, value, meaning]) => [
    span("", name),
    span("sirt-heading", percent(value, 1)),
    span("sirt-note", meaning),
  ]);
}
