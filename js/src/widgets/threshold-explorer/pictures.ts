/** The two charts. Both move the cut-off from edge to edge, where the counts are exact. */

import { label, line, rectangle, rule } from "../../charts/marks";
import type { Picture } from "../../charts/plot";
import { div } from "../../kit/dom";
import { evenly, fixed, percent } from "../../kit/numbers";
import type { Outcome } from "../../kit/outcome";
import { ACCENT, classColor, INK, MUTED } from "../../kit/palette";
import type { Cuts } from "./rates";

const BARS = 48;

function knob(all: Cuts, cutoff: number, move: (cutoff: number) => void) {
  const place = all.best((edge) => Math.abs(edge - cutoff));
  return {
    axis: "x" as const,
    min: 0,
    max: all.edges.length - 1,
    step: 1,
    value: place,
    format: () => fixed(cutoff),
    color: INK,
    onChange: (next: number) => move(all.edges[next] ?? cutoff),
  };
}

/** The positive class's scores stand on the axis, and the other's hang from it. */
export function scorePicture(
  all: Cuts,
  cutoff: number,
  { labels }: Outcome,
  move: (cutoff: number) => void,
): Picture {
  const edges = evenly(...all.span, BARS + 1);
  const gap = (all.span[1] - all.span[0]) / BARS / 16;
  const bars = all.above.flatMap((above, group) =>
    edges.slice(1).map((right, place) => {
      const left = edges[place] ?? 0;
      const share = all.at(above, left) - all.at(above, right);
      return { left: left + gap, right: right - gap, group, height: group ? share : -share };
    }),
  );
  const heights = bars.map(({ height }) => height);
  const room = 0.12 * (Math.max(...heights) - Math.min(...heights));
  const [bottom, top] = [Math.min(...heights) - room, Math.max(...heights) + room];
  const handle = knob(all, cutoff, move);
  const nearest = (x: number) => all.best((edge) => Math.abs(edge - x));
  const piece = (from: number, to: number, bar: (typeof bars)[number], opacity: number) =>
    from < to &&
    bar.height !== 0 &&
    rectangle(from, to, 0, bar.height, { color: classColor(bar.group), opacity });
  return {
    x: { domain: all.span, title: `Score (${all.rule})` },
    y: {
      domain: [bottom, top],
      title: "Share of each group",
      format: (share) => percent(Math.abs(share)),
    },
    marks: [
      cutoff < all.span[1] &&
        rectangle(cutoff, all.span[1], bottom, top, { color: INK, opacity: 0.05 }),
      ...bars.flatMap((bar) => [
        piece(bar.left, Math.min(bar.right, cutoff), bar, 0.45),
        piece(Math.max(bar.left, cutoff), bar.right, bar, 1),
      ]),
      rule("y", 0),
      rule("x", all.threshold, { dashed: true }),
      rule("x", cutoff, { color: INK, width: 2 }),
      label(cutoff, top, "Flagged →", { anchor: "start", dx: 8, dy: 6 }),
    ],
    handles: [{ ...handle, label: "Cut-off", x: cutoff, y: 0, valueAt: nearest }],
    onClick: (x) => handle.onChange(nearest(x)),
    hover: (x) => [
      div("sirt-heading", `Score ${fixed(x)}`),
      div("", `Chance of “${labels[1]}”: ${percent(all.at(all.chances, x))}`),
      [1, 0].map((y) => div("", `${labels[y]}: ${percent(all.at(all.above[y] ?? [], x))} above`)),
    ],
  };
}

export function rocPicture(all: Cuts, cutoff: number, move: (cutoff: number) => void): Picture {
  const [alarms, found] = all.above;
  const handle = knob(all, cutoff, move);
  const nearest = (x: number, y: number) =>
    all.best((_, place) => Math.hypot((alarms[place] ?? 0) - x, (found[place] ?? 0) - y));
  const shares = { domain: [0, 1] as const, format: percent, ticks: evenly(0, 1, 3) };
  const [x, y] = [all.at(alarms, cutoff), all.at(found, cutoff)];
  return {
    x: { ...shares, title: "False alarms (1 − specificity)" },
    y: { ...shares, title: "Found (sensitivity)" },
    marks: [
      line([0, 1], [0, 1], { color: MUTED, width: 1, dashed: true }),
      label(0.55, 0.5, "Guessing", { anchor: "start", color: MUTED }),
      line(alarms, found, { color: ACCENT }),
      label(1, 0, `AUC ${fixed(all.auc, 3)}`, { anchor: "end", dy: -12 }),
    ],
    handles: [{ ...handle, label: "Point on the ROC curve", x, y, valueAt: nearest }],
    onClick: (x, y) => handle.onChange(nearest(x, y)),
  };
}
