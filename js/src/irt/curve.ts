/**
 * The item curve, so that sliders work with no kernel. A test holds it to sirt_core.irt.items.
 *
 *   P(answer >= k) = guessing + (1 - guessing) * logistic(logit_k)
 *   logit_k = discrimination * (trait - difficulty_k) + shift
 *
 * `shift` is the direct effect times (outcome - 1/2), and 0 without an outcome.
 */

export interface Item {
  discrimination: number;
  /** One for each threshold: rising, or falling if the discrimination is negative. */
  difficulty: readonly number[];
  /** 0 for items with more than two answers. */
  guessing: number;
}

/** As in the core: a chance this far out still has a logarithm. */
const LARGEST_LOGIT = 200;

export function logistic(logit: number): number {
  return 1 / (1 + Math.exp(-Math.max(-LARGEST_LOGIT, Math.min(LARGEST_LOGIT, logit))));
}

function logits(item: Item, trait: number, shift: number): number[] {
  return item.difficulty.map((difficulty) => item.discrimination * (trait - difficulty) + shift);
}

/** For each threshold, the chance of an answer above it. */
export function chancesAbove(item: Item, trait: number, shift = 0): number[] {
  const { guessing } = item;
  return logits(item, trait, shift).map((logit) => guessing + (1 - guessing) * logistic(logit));
}

/** The chance of each answer, lowest first. */
export function answerChances(item: Item, trait: number, shift = 0): number[] {
  const edges = [Infinity, ...logits(item, trait, shift), -Infinity];
  return edges.slice(1).map((upper, answer) => {
    const lower = edges[answer] ?? Infinity;
    // A product, because the difference of two curves near 1 would lose all its digits.
    const known = logistic(lower) * logistic(-upper) * -Math.expm1(upper - lower);
    return (1 - item.guessing) * known + (answer === 1 ? item.guessing : 0);
  });
}

/** The Fisher information about the trait. */
export function information(item: Item, trait: number, shift = 0): number {
  const scale = item.discrimination * (1 - item.guessing);
  const rises = logits(item, trait, shift).map((z) => scale * logistic(z) * logistic(-z));
  return answerChances(item, trait, shift).reduce((sum, chance, answer) => {
    const change = (rises[answer - 1] ?? 0) - (rises[answer] ?? 0);
    return chance > 0 ? sum + change ** 2 / chance : sum;
  }, 0);
}
