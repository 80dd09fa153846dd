/** Which rows are listed, and in what order. sirt_widgets/ranking/rows.py does so for figures. */

import { matches } from "../../controls/search";
import type { Measure, Row, Sort } from "./state";

export function arranged(rows: readonly Row[], measure: Measure, sort: Sort, query: string): Row[] {
  const key = (row: Row) =>
    sort === "questionnaire" ? 0 : Math.abs(row[sort === "informativeness" ? measure : sort]);
  return rows.filter((row) => matches(query, row.name, row.text)).sort((a, b) => key(b) - key(a));
}

/** Each value's rank from 1. Equal values share the better rank. */
export function ranks(rows: readonly Row[], measure: Measure): Map<number, number> {
  const rising = rows.map((row) => row[measure]).sort((a, b) => a - b);
  return new Map(rising.map((value, place) => [value, rows.length - place]));
}
