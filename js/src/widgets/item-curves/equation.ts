import type { Item } from "../../irt/curve";
import { type Child, div, html, span } from "../../kit/dom";
import { fixed } from "../../kit/numbers";

const number = (value: number) => html("b", {}, fixed(value));

/** The curve's equation with the present numbers in it. */
export function equation(item: Item, direct = 0): Child {
  const { discrimination, difficulty, guessing } = item;
  const [first = 0] = difficulty;
  const graded = difficulty.length > 1;
  const place = graded
    ? [" − ", html("i", {}, "b", html("sub", {}, "k"))]
    : [first < 0 ? " + " : " − ", number(Math.abs(first))];
  const own = Math.abs(direct) >= 0.01 && [" ± ", number(Math.abs(direct) / 2)];
  const exponent = [number(-discrimination), "(θ", place, ")", own];
  const fraction = span(
    "sirt-fraction",
    span("", guessing > 0 ? ["1 − ", number(guessing)] : 1),
    span("", "1 + exp(", exponent, ")"),
  );
  return [
    div(
      "sirt-equation",
      span("", graded ? "P(above k) =" : "P ="),
      guessing > 0 && span("", number(guessing), " +"),
      fraction,
    ),
    div(
      "sirt-note",
      "θ is the place on the trait",
      graded && ["; b", html("sub", {}, "k"), " is threshold k"],
      own && "; ± is each group’s own shift",
      ".",
    ),
  ];
}
