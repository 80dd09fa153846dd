/** What a plot can hold. Positions are in data units; null leaves a gap. */

import { type Child, svg } from "../kit/dom";
import { clamp } from "../kit/numbers";
import { ACCENT, INK, MUTED } from "../kit/palette";
import { CHARACTER_WIDTH, type Scales } from "./axes";

/** Any function from the scales to SVG is a mark. */
export type Mark = (scales: Scales) => Child;
export type Values = readonly (number | null)[];

export interface Look {
  color?: string;
  opacity?: number;
  /** Of a stroke, in pixels. */
  width?: number;
  dashed?: boolean;
}

function stroke(path: string, { color = ACCENT, opacity, width = 2, dashed }: Look) {
  return svg("path", {
    d: path,
    fill: "none",
    opacity,
    "stroke-width": width,
    "stroke-linejoin": "round",
    "stroke-dasharray": dashed && "5 4",
    style: { stroke: color },
  });
}

/** The places that are known in all the lists, as unbroken runs. */
function runs(...lists: Values[]): number[][] {
  const found: number[][] = [[]];
  for (const place of lists[0]?.keys() ?? []) {
    if (lists.every((list) => Number.isFinite(list[place]))) found.at(-1)?.push(place);
    else found.push([]);
  }
  return found.filter((run) => run.length);
}

function pixels({ x, y }: Scales, xs: Values, ys: Values) {
  // Whole numbers turn into text far sooner than fractions, and a chart has thousands of points.
  const tenths = (pixel: number) => Math.round(10 * pixel);
  return (place: number) => `${tenths(x(xs[place] ?? 0))}e-1,${tenths(y(ys[place] ?? 0))}e-1`;
}

export function line(xs: Values, ys: Values, look: Look = {}): Mark {
  return (scales) => {
    const pieces = runs(xs, ys).map((run) => `M${run.map(pixels(scales, xs, ys)).join("L")}`);
    return stroke(pieces.join(""), look);
  };
}

/** The area between two curves. A number for `lows` is a level floor. */
export function band(xs: Values, lows: Values | number, highs: Values, look: Look = {}): Mark {
  const floor = typeof lows === "number" ? xs.map(() => lows) : lows;
  return (scales) => {
    const pieces = runs(xs, floor, highs).map((run) => {
      const back = run.toReversed().map(pixels(scales, xs, floor));
      return `M${[...run.map(pixels(scales, xs, highs)), ...back].join("L")}Z`;
    });
    const style = { fill: look.color ?? ACCENT };
    return svg("path", { d: pieces.join(""), opacity: look.opacity ?? 0.16, style });
  };
}

export function dots(
  xs: Values,
  ys: Values,
  look: Look & { radius?: number | readonly number[]; hollow?: boolean } = {},
): Mark {
  const { color = ACCENT, opacity, radius = 3.5, hollow } = look;
  const paper = "var(--sirt-background)";
  const shared = {
    "fill-opacity": opacity,
    "stroke-opacity": opacity,
    "stroke-width": hollow ? 1.5 : 0.75,
    style: { fill: hollow ? paper : color, stroke: hollow ? color : paper },
  };
  return ({ x, y }) => {
    const dot = (place: number) =>
      svg("circle", {
        cx: x(xs[place] ?? 0).toFixed(1),
        cy: y(ys[place] ?? 0).toFixed(1),
        r: typeof radius === "number" ? radius : radius[place],
      });
    return svg("g", shared, runs(xs, ys).flat().map(dot));
  };
}

/** Upright intervals. */
export function whiskers(xs: Values, lows: Values, highs: Values, look: Look = {}): Mark {
  return (scales) => {
    const [low, high] = [pixels(scales, xs, lows), pixels(scales, xs, highs)];
    const places = runs(xs, lows, highs).flat();
    const path = places.map((place) => `M${low(place)}L${high(place)}`).join("");
    return stroke(path, { width: 1.25, ...look });
  };
}

export function rectangle(x0: number, x1: number, y0: number, y1: number, look: Look = {}): Mark {
  return ({ x, y }) =>
    svg("path", {
      d: `M${x(x0)},${y(y0)}H${x(x1)}V${y(y1)}H${x(x0)}Z`,
      opacity: look.opacity,
      style: { fill: look.color ?? ACCENT },
    });
}

/** A line across the whole plot, at a value on the given axis. */
export function rule(axis: "x" | "y", value: number, look: Look = {}): Mark {
  const plain = { color: MUTED, width: 1, ...look };
  return (scales) =>
    axis === "x"
      ? line([value, value], scales.y.domain, plain)(scales)
      : line(scales.x.domain, [value, value], plain)(scales);
}

/** Text at a point, moved by `dx` and `dy` pixels, and kept inside the plot. */
export function label(
  atX: number,
  atY: number,
  text: string,
  look: { color?: string; anchor?: "start" | "middle" | "end"; dx?: number; dy?: number } = {},
): Mark {
  const { color = INK, anchor = "middle", dx = 0, dy = 0 } = look;
  const width = CHARACTER_WIDTH * text.length;
  const before = width * { start: 0, middle: 0.5, end: 1 }[anchor];
  return ({ x, y }) =>
    svg(
      "text",
      {
        class: "sirt-mark-label",
        x: clamp(x(atX) + dx, x.range[0] + before, x.range[1] - width + before),
        y: clamp(y(atY) + dy + 4, y.range[1] + 8, y.range[0] - 2),
        "text-anchor": anchor,
        style: { fill: color },
      },
      text,
    );
}
