/** One question's answers in each group: as bars, and as a sentence. */

import { bar } from "../../charts/bar";
import { legend, swatch } from "../../charts/legend";
import { type Child, div, span } from "../../kit/dom";
import { fixed, percent, signed } from "../../kit/numbers";
import type { Outcome } from "../../kit/outcome";
import { classColor, INK } from "../../kit/palette";
import { higherGroup, parts } from "./columns";
import type { Answer, Row } from "./state";

const SET_ASIDE = "Everyone answered this question alike, or no one did, so it tells nothing.";

const observed = (answer: Answer, group: number) =>
  group ? answer.observed_positive : answer.observed_negative;
const expected = (answer: Answer, group: number) => (group ? answer.positive : answer.negative);
const share = (value: number | null) => percent(value, value && value < 0.0095 ? 1 : 0);

export function answerPanel(row: Row, outcome: Outcome): Child {
  const heading = div("sirt-heading", row.text);
  if (!row.answers.length) return [heading, div("sirt-note", SET_ASIDE)];
  const groups = [0, 1];
  const widest = Math.max(
    ...row.answers.flatMap((a) => groups.flatMap((y) => [observed(a, y) ?? 0, expected(a, y)])),
  );
  const pair = (answer: Answer) =>
    groups.map((group) => [
      bar(
        [0, widest],
        [
          { to: observed(answer, group) ?? 0, color: classColor(group) },
          { to: expected(answer, group), color: INK, shape: "tick" },
        ],
      ),
      span("", span("sirt-spoken", outcome.labels[group]), share(observed(answer, group))),
    ]);
  return [
    heading,
    legend([
      ...outcome.labels.map((label, group) => ({ label, color: classColor(group) })),
      { label: "Model", color: INK, shape: "tick" },
    ]),
    div(
      "sirt-answers",
      row.answers.map((answer) => [div("", answer.label), div("sirt-pair", pair(answer))]),
    ),
    div(
      "sirt-sum",
      parts(row).map(({ label, value, color }) => [
        span("", swatch(color), label),
        span("", signed(value)),
      ]),
      span("sirt-heading", "Gap (KS)"),
      span("sirt-heading", fixed(row.ks)),
    ),
  ];
}

/** Quotes the answer that the higher group favors most, weighing its rarity against its ratio. */
export function sentence(row: Row, outcome: Outcome): string {
  if (!row.answers.length) return SET_ASIDE;
  const group = row.answers.length > 2 ? 1 : higherGroup(row);
  const evidence = (answer: Answer) =>
    expected(answer, group) * Math.log(expected(answer, group) / expected(answer, 1 - group)) || 0;
  const answer = row.answers.reduce((best, next) =>
    evidence(next) > evidence(best) ? next : best,
  );
  const [more, fewer] = [observed(answer, group), observed(answer, 1 - group)];
  if (more === null || fewer === null) return "Only one of the groups answered this question.";
  const [ahead, behind] = [outcome.labels[group], outcome.labels[1 - group]];
  const figures = `${share(more)} against ${share(fewer)}`;
  const ratio = more / fewer;
  let often = `${fixed(ratio, ratio < 10 ? 1 : 0)} times as often as`;
  if (fewer === 0 && more > 0) often = "more often than";
  else if (!(Math.abs(ratio - 1) >= 0.05)) often = "about as often as";
  const question = row.text.length > 60 ? `${row.text.slice(0, 59).trimEnd()}…` : row.text;
  const start = `To “${question}”, the group “${ahead}” answers “${answer.label}”`;
  return `${start} ${often} the group “${behind}” (${figures}).`;
}
