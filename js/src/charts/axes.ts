import { ticks } from "d3-array";
import { svg } from "../kit/dom";
import { fixed } from "../kit/numbers";

export type Span = readonly [number, number];

export interface Axis {
  domain: Span;
  /** In plain words. */
  title?: string;
  format?: (value: number) => string;
  /** Round values that fit, unless given. */
  ticks?: readonly number[];
}

/** From data to pixels. */
export interface Scale {
  (value: number): number;
  invert(pixel: number): number;
  domain: Span;
  range: Span;
}

export interface Scales {
  x: Scale;
  y: Scale;
}

export function linearScale(domain: Span, range: Span): Scale {
  const slope = (range[1] - range[0]) / (domain[1] - domain[0] || 1);
  const invert = (pixel: number) => domain[0] + (pixel - range[0]) / slope;
  const scale = (value: number) => range[0] + slope * (value - domain[0]);
  return Object.assign(scale, { invert, domain, range });
}

/** About `count` ticks with their labels, which all have as many decimals as the spacing needs. */
export function labeledTicks(axis: Axis, count: number): { value: number; text: string }[] {
  const values = axis.ticks ?? ticks(...axis.domain, Math.max(2, count));
  const decimals = (value: number) => String(Number(value.toFixed(6))).split(".")[1]?.length ?? 0;
  const digits = Math.max(0, ...values.map(decimals));
  return values.map((value) => ({ value, text: axis.format?.(value) ?? fixed(value, digits) }));
}

/** A little more than the mean width of a character of a chart's text, in pixels. */
export const CHARACTER_WIDTH = 6.8;

/** Lays out both axes in a box, with margins that fit their labels. */
export function axes(across: Axis, up: Axis, width: number, height: number) {
  const longest = (labels: { text: string }[]) =>
    CHARACTER_WIDTH * Math.max(0, ...labels.map(({ text }) => text.length));
  const [top, bottom] = [10, height - (across.title ? 40 : 22)];
  const upTicks = labeledTicks(up, Math.max(3, (bottom - top) / 50));
  const left = Math.max(38, longest(upTicks) + 10) + (up.title ? 18 : 0);
  const acrossTicks = labeledTicks(across, Math.max(4, (width - left) / 80));
  const right = width - Math.max(12, longest(acrossTicks.slice(-1)) / 2);
  const x = linearScale(across.domain, [left, right]);
  const y = linearScale(up.domain, [bottom, top]);

  const title = (text: string | undefined, transform: string) =>
    text && svg("text", { class: "sirt-axis-title", transform, "text-anchor": "middle" }, text);
  const parts = [
    upTicks.map(({ value, text }) => [
      svg("path", { class: "sirt-gridline", d: `M${left},${y(value)}H${right}` }),
      svg("text", { x: left - 7, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    acrossTicks.map(({ value, text }) => [
      svg("path", { d: `M${x(value)},${bottom}v4` }),
      svg("text", { x: x(value), y: bottom + 17, "text-anchor": "middle" }, text),
    ]),
    svg("path", { d: `M${left},${bottom}H${right}` }),
    title(across.title, `translate(${(left + right) / 2},${height - 5})`),
    title(up.title, `translate(12,${(top + bottom) / 2})rotate(-90)`),
  ];
  return { x, y, parts };
}
