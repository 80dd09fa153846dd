/** What a fitted item's chart holds: the people, the observed shares, and each group's curves. */

import type { Key } from "../../charts/legend";
import { band, dots, type Mark, whiskers } from "../../charts/marks";
import type { Item } from "../../irt/curve";
import { ACCENT, classColor, MUTED, orderedColor } from "../../kit/palette";
import { curveMarks } from "./curve-marks";
import { traitGrid } from "./stage";
import type { Curves, Evidence, Fit, Question } from "./state";

/** The height of the hills that show where the people are, as a share of the chart's. */
const HILL = 0.13;

export function fittedMarks(
  fit: Fit,
  question: Question,
  item: Item,
  curves: Curves,
  evidence: readonly Evidence[],
): { marks: Mark[]; keys: (Key | false)[] } {
  const { labels, fitted, direct } = question;
  const traits = traitGrid(fit.domain);
  const twoGroups = fit.groups.length > 1;
  const groupColor = (group: number) => (twoGroups ? classColor(group) : ACCENT);
  const each = curves === "answers";
  const color = (group: number, curve: number) =>
    each ? orderedColor(curve, labels.length) : groupColor(group);
  // Dashes tell the groups apart where color is taken, or where one curve would hide the other.
  const dashed = (group: number) => group === 1 && (each || Math.abs(direct) < 0.1);
  const ghost = fitted !== item && fitted;

  const hills = fit.groups.map(({ mean }, group) => {
    const heights = traits.map((trait) => HILL * Math.exp(-((trait - mean) ** 2) / 2));
    return band(traits, 0, heights, { color: groupColor(group), opacity: 0.13 });
  });
  const ghosts = fit.groups.flatMap(({ side }) => {
    const look = () => ({ color: MUTED, width: 1, opacity: 0.6 });
    return ghost ? curveMarks(ghost, side * direct, traits, curves, look) : [];
  });
  const lines = fit.groups.flatMap(({ side }, group) =>
    curveMarks(item, side * direct, traits, curves, (curve) => ({
      color: color(group, curve),
      width: 2.25,
      dashed: dashed(group),
    })),
  );
  const observed = evidence.flatMap(({ trait, [curves]: proportions }, group) =>
    proportions.flatMap(({ share, low, high }, curve) => [
      whiskers(trait, low, high, { color: color(group, curve), opacity: 0.4 }),
      dots(trait, share, { color: color(group, curve), radius: 3.2, hollow: group === 1 }),
    ]),
  );

  const keys: (Key | false)[] = [
    ...labels.map((label, answer): Key | false => each && { label, color: color(0, answer) }),
    ...(twoGroups ? fit.groups : []).map(
      ({ label }, group): Key => ({
        label,
        color: each ? MUTED : groupColor(group),
        shape: dashed(group) ? "dashed" : "line",
      }),
    ),
    ghost ? { label: "As fitted", color: "var(--sirt-border)", shape: "line" } : false,
    { label: "Observed, with 95% interval", color: MUTED, shape: "dot" },
    { label: "Where the people are", color: "var(--sirt-border)" },
  ];
  return { marks: [...hills, ...ghosts, ...observed, ...lines], keys };
}
