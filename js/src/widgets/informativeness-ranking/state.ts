/** What sirt_widgets/ranking/widget.py sends. */

import type { ItemName } from "../../kit/selection";

export type Measure = "ks" | "kl";
export type Sort = "informativeness" | "through_trait" | "direct" | "questionnaire";

/** The share of each group that gives an answer: by the model, and as observed. */
export interface Answer {
  label: string;
  negative: number;
  positive: number;
  /** Null if no one in the group answered. */
  observed_negative: number | null;
  observed_positive: number | null;
}

export interface Row {
  name: ItemName;
  text: string;
  ks: number;
  kl: number;
  /** 1 if the positive class answers higher, and -1 if the negative one does. */
  direction: number;
  /** These two add up to direction * ks. */
  through_trait: number;
  direct: number;
  observed_ks: number | null;
  /** Empty for an item that was set aside. */
  answers: Answer[];
}

export interface Outcome {
  text: string;
  labels: [negative: string, positive: string];
}

export interface State {
  selection: ItemName[];
  measure: Measure;
  sort: Sort;
  search: string;
  /** In the questionnaire's order. */
  _rows: Row[];
  _outcome: Outcome;
}
