/** The traits of sirt_widgets/fairness/. Arrays of numbers go by group unless they say otherwise. */

import type { ItemName } from "../../kit/selection";

export interface Chart {
  /** Its place in `Shown.scales`. */
  scale: number;
  range: [number, number];
  curves: number[][];
  dots: [traits: number[], points: number[]][];
}

export interface Item {
  name: ItemName;
  text: string;
  effect: number | null;
  effect_low: number | null;
  effect_high: number | null;
  anchor: boolean;
  flagged: boolean;
  verdict: string;
  sentence: string;
  chart: Chart | null;
}

export interface Scale {
  name: string;
  /** Where the curves are given. */
  trait: number[];
  people: number[];
  mean: number[];
  mean_margin: number[];
  sd: number[];
  naive_mean: number[];
  total_effect: number[];
  n_flagged: number;
  /** The possible total scores. */
  totals: number[];
}

export interface Shown {
  groups: string[];
  items: Item[];
  scales: Scale[];
  headline: string;
  caveat: string;
  notes: string[];
}

type Rate = "sensitivity" | "specificity" | "predicted" | "observed";

export interface Cut extends Partial<Record<Rate, (number | null)[]>> {
  cutoff: number;
  reaching: number[];
  crossing: number[];
}

export interface State {
  group: ItemName | null;
  anchors: ItemName[];
  cutoff: number | null;
  selection: ItemName[];
  _columns: (ItemName | null)[];
  _shown: Shown | null;
  /** By scale. */
  _cuts: Cut[] | null;
}
