/** What a cut-off does, here so that it stays live with no kernel. Python's is threshold/rates.py. */

import { cumsum, sum } from "d3-array";
import { clamp } from "../../kit/numbers";
import type { Scores } from "./state";

export type Cuts = ReturnType<typeof cuts>;

export function cuts(scores: Scores) {
  const { edges, counts } = scores;
  const sizes = [sum(counts[0]), sum(counts[1])] as const;
  const sharesAbove = (group: 0 | 1) =>
    [0, ...cumsum(counts[group])].map((below) => clamp(1 - below / sizes[group], 0, 1));
  const above = [sharesAbove(0), sharesAbove(1)] as const;

  /** Between two edges, a value is read off the straight line. */
  function at(values: readonly number[], cutoff: number): number {
    const right = edges.findIndex((edge) => edge > cutoff);
    if (right <= 0) return values.at(right) ?? 0;
    const [low = 0, high = 0] = edges.slice(right - 1);
    const [from = 0, to = 0] = values.slice(right - 1);
    return from + ((to - from) * (cutoff - low)) / (high - low);
  }

  return {
    ...scores,
    sizes,
    above,
    at,
    people: sizes[0] + sizes[1],
    prevalence: sizes[1] / (sizes[0] + sizes[1]),
    span: [edges[0] ?? 0, edges.at(-1) ?? 1] as const,
    /** The place of the edge for which `cost` is least. */
    best(cost: (edge: number, place: number) => number): number {
      const costs = edges.map(cost);
      return costs.indexOf(Math.min(...costs));
    },
  };
}

export type Rates = ReturnType<typeof rates>;

export function rates(all: Cuts, cutoff: number, prevalence: number) {
  const [alarms, sensitivity] = [all.at(all.above[0], cutoff), all.at(all.above[1], cutoff)];
  const specificity = 1 - alarms;
  const [negatives, positives] = [all.people * (1 - prevalence), all.people * prevalence];
  const [cleared, flagged] = [negatives * specificity, negatives * alarms];
  const [missed, found] = [positives * (1 - sensitivity), positives * sensitivity];
  const share = (part: number, rest: number) => (part + rest > 1e-9 ? part / (part + rest) : null);
  return {
    ...{ cleared, flagged, missed, found, sensitivity, specificity },
    fScore: (2 * sensitivity * specificity) / (sensitivity + specificity || 1),
    positiveValue: share(found, flagged),
    negativeValue: share(cleared, missed),
  };
}
