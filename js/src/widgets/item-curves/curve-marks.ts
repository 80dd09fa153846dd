/** The curves of one item, and the table of chances under the pointer. */

import { swatch } from "../../charts/legend";
import { type Look, line, type Mark } from "../../charts/marks";
import { answerChances, chancesAbove, type Item } from "../../irt/curve";
import { type Child, div, html } from "../../kit/dom";
import { fixed, percent } from "../../kit/numbers";
import { orderedColor } from "../../kit/palette";
import type { Curves } from "./state";

export function curveMarks(
  item: Item,
  shift: number,
  traits: readonly number[],
  curves: Curves,
  look: (curve: number) => Look,
): Mark[] {
  const chances = curves === "answers" ? answerChances : chancesAbove;
  const table = traits.map((trait) => chances(item, trait, shift));
  return (table[0] ?? []).map((_, curve) =>
    line(
      traits,
      table.map((row) => row[curve] ?? null),
      look(curve),
    ),
  );
}

export function chanceTable(
  item: Item,
  labels: readonly string[],
  trait: number,
  groups: readonly { heading: Child; shift: number }[],
): Child {
  const columns = groups.map(({ shift }) => answerChances(item, trait, shift));
  const row = (label: string, answer: number) =>
    html(
      "tr",
      {},
      html("td", {}, labels.length > 2 && swatch(orderedColor(answer, labels.length)), label),
      columns.map((chances) => html("td", {}, percent(chances[answer] ?? null))),
    );
  const headings = groups.map(({ heading }) => html("th", {}, heading));
  const corner = html("th", {}, div("sirt-heading", `At ${fixed(trait, 1)}`));
  return html("table", { class: "sirt-table" }, html("tr", {}, corner, headings), labels.map(row));
}
