/** One scale by group: the gaps, the total score, and the outcome. */

import { swatch } from "../../charts/legend";
import { type Child, div, html } from "../../kit/dom";
import { counted, fixed, percent, signed } from "../../kit/numbers";
import { seriesColor } from "../../kit/palette";
import type { Cut, Scale, Shown } from "./state";

type Column = [title: string, cells: readonly string[]];

function byGroup(shown: Shown, columns: readonly Column[]): HTMLElement {
  const titles = ["Group", ...columns.map(([title]) => title)];
  const head = titles.map((title) => html("th", { scope: "col" }, title));
  const rows = shown.groups.map((name, group) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, swatch(seriesColor(group), "dot"), " ", name),
      columns.map(([, cells]) => html("td", {}, cells[group])),
    ),
  );
  return html("table", { class: "sirt-table" }, html("tr", {}, head), rows);
}

const each = <Value>(values: readonly Value[], format: (value: Value) => string) =>
  values.map((value) => format(value));

export function gaps(shown: Shown, scale: Scale): Child {
  const people = scale.people.map((count) => fixed(count, 0));
  const anchored = scale.mean.map(
    (mean, group) => signed(mean) + (group ? ` ± ${fixed(scale.mean_margin[group] ?? null)}` : ""),
  );
  return [
    byGroup(shown, [
      ["People", people],
      ["Gap, trusting every item", each(scale.naive_mean, signed)],
      ["Gap, trusting the anchors", anchored],
      ["Spread", each(scale.sd, fixed)],
    ]),
    div(
      "sirt-note",
      `The average trait, in standard deviations of “${shown.groups[0]}”. The second gap is the`,
      " true one if the anchors are sound, give or take its 95% margin.",
    ),
  ];
}

export function totals(shown: Shown, scale: Scale, cut: Cut): Child {
  const crossing = cut.crossing.map((people) => signed(people, 0));
  return [
    byGroup(shown, [
      ["Points from flagged items", each(scale.total_effect, signed)],
      ["Reach the cut-off", each(cut.reaching, percent)],
      ["People who cross it", crossing],
    ]),
    div(
      "sirt-note",
      scale.n_flagged
        ? [
            `What the model expects, against ${counted(scale.n_flagged, "flagged item")} working as`,
            ` in “${shown.groups[0]}”. A minus counts people who are pushed below the cut-off.`,
          ]
        : "No item here is flagged, so no score moves.",
    ),
  ];
}

export function accuracy(shown: Shown, cut: Cut): Child {
  const { sensitivity, specificity = [], predicted = [], observed = [] } = cut;
  if (!sensitivity) return false;
  return [
    div("sirt-heading", `The outcome, at a cut-off of ${cut.cutoff}`),
    byGroup(shown, [
      ["Found (sensitivity)", each(sensitivity, percent)],
      ["Cleared (specificity)", each(specificity, percent)],
      ["Rate that totals predict", each(predicted, percent)],
      ["Actual rate", each(observed, percent)],
    ]),
    div(
      "sirt-note",
      "The total is calibrated for a group if its last two numbers agree. The first two can differ",
      " with no DIF, wherever the groups differ in the trait.",
      sensitivity.includes(null) && " A dash marks a group with too few of one outcome.",
    ),
  ];
}
