/** A level bar for a row of a list or table. It is HTML, so it fits its cell with no redraw. */

import "./bar.css";
import { html } from "../kit/dom";
import { clamp } from "../kit/numbers";
import type { Span } from "./axes";

export interface Piece {
  /** 0 unless given. */
  from?: number;
  to: number;
  color: string;
  /** "upper" and "lower" are half-height bars; "tick" and "dot" mark `to` alone. */
  shape?: "bar" | "upper" | "lower" | "whisker" | "tick" | "dot";
}

/** The pieces, back to front, with a line at 0. It is decoration: put the number beside it. */
export function bar(domain: Span, pieces: readonly (Piece | false)[]): HTMLElement {
  const at = (value: number) =>
    100 * clamp((value - domain[0]) / (domain[1] - domain[0] || 1), 0, 1);
  const draw = ({ from = 0, to, color, shape = "bar" }: Piece) => {
    const point = shape === "tick" || shape === "dot";
    const style = {
      color,
      left: `${at(point ? to : Math.min(from, to))}%`,
      width: point ? undefined : `${Math.abs(at(to) - at(from))}%`,
    };
    return html("span", { "data-shape": shape, style });
  };
  return html(
    "span",
    { class: "sirt-bar", "aria-hidden": true, style: { "--sirt-zero": `${at(0)}%` } },
    pieces.map((piece) => piece && draw(piece)),
  );
}
