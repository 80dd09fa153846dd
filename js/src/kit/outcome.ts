/** The outcome that a supervised model predicts, as `kit.models.outcome_of` sends it. */

import { type Child, html } from "./dom";

export interface Outcome {
  text: string;
  labels: [negative: string, positive: string];
}

/** A view's title, with the outcome's wording under it if it has any. */
export function titleWithOutcome(title: string, { text }: Outcome): Child {
  const props = { class: "sirt-note", style: { display: "block", "font-weight": 400 } };
  return [title, " ", text.toLowerCase() !== "outcome" && html("span", props, `Outcome: ${text}`)];
}
