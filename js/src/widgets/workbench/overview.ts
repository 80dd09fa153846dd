/** The first tab: what was found, how well it predicts, and whether to trust the model. */

import { bar } from "../../charts/bar";
import { legend } from "../../charts/legend";
import { button } from "../../controls/button";
import { clamped } from "../../controls/clamped";
import { CHECKS, findingCard, waitingWords } from "../../findings/card";
import { directionColor, directionKeys, questionList } from "../../findings/questions";
import { type Child, div, fill, html, span } from "../../kit/dom";
import { fixed, percent, signed } from "../../kit/numbers";
import { ACCENT, classColor, INK, MUTED, mix } from "../../kit/palette";
import { toggled } from "../../kit/selection";
import type { View } from "../../kit/widget";
import type { Accuracy, Leader, Overview, State, Tab } from "./state";

const NO_OUTCOME =
  "To see which questions predict something, name an outcome: in the Data tab, or with sw.explore(data, outcome=…).";
const NO_PEOPLE =
  "This model was saved without people’s answers, so it has no short form and no Q-matrix.";

export function overviewPanel(view: View<State>, panel: HTMLElement) {
  const { outcome, hasPeople } = view.get("_about");
  const actions = (...buttons: Child[]) => div("sirt-finding-actions", buttons);
  const wayTo = (tab: Tab, words: string) =>
    view.get("_tabs").includes(tab) && button(`${words} →`, () => view.set({ tab }));

  const leaders = questionList<Leader>("Leading questions", ({ name }) =>
    view.set({ selection: toggled(view.get("selection"), name) }),
  );
  const [keys, groups, methods, ends] = [div(""), div(""), div(""), div("")];
  const notes = div("sirt-bench-notes");
  const compare = button("Compare with baselines", () => view.set({ baselines: true }), {
    title: "Cross-validate the model and the usual other methods on the same folds",
  });
  const isByScale = Boolean(view.get("_overview")?.scales.length);
  const goOn =
    view.hasPython &&
    view.get("_tabs").includes("q_matrix") &&
    !view.get("by_scale") &&
    button("Go on with several traits", () => view.set({ by_scale: true }), {
      title:
        "Refit with a trait for each scale that the data suggest, or that the Q-matrix tab has",
    });
  const toQ = actions(goOn, wayTo("q_matrix", isByScale ? "The Q-matrix" : "Model several traits"));
  const measuresOnly = view.get("_overview")?.measuresOnly ?? false;
  const [gaps, alphas] = [div(""), div("sirt-bench-methods")];
  const scales = findingCard("scales", gaps, [
    actions(wayTo("ranking", "All scales"), wayTo("q_matrix", "Edit the scales")),
  ]);
  const beyond = findingCard("beyond", actions(wayTo("ranking", "Each question’s own part")));
  const toWeak = actions(wayTo("curves", "Their curves"));
  const toFit = actions(wayTo("diagnostics", "Each question’s fit"));
  const toPairs = actions(wayTo("diagnostics", "The pairs"));
  const ways = { traits: toQ, weak: toWeak, misfit: toFit, dependence: toPairs };
  const found = findingCard("found", measuresOnly ? alphas : leaders.element, keys, [
    actions(
      outcome === null && wayTo("data", "Name an outcome"),
      wayTo("ranking", "All questions"),
      wayTo("curves", "Their curves"),
      wayTo("short_form", "A shorter form"),
      outcome === null && wayTo("diagnostics", "Whom they measure"),
      measuresOnly && wayTo("q_matrix", "The scales"),
    ),
  ]);
  const accuracy = findingCard("accuracy", methods, div("", compare), groups, [
    actions(wayTo("cutoff", "Choose a cut-off"), wayTo("neighbors", "One person")),
  ]);
  const checks = CHECKS.map((topic) => ({ topic, ...findingCard(topic, ways[topic]) }));
  panel.append(
    div(
      "sirt-stack sirt-bench-overview",
      isByScale && div("sirt-bench-main", scales.element, beyond.element),
      div("sirt-bench-main", found.element, outcome !== null && accuracy.element),
      ends,
      !measuresOnly &&
        div(
          "sirt-findings",
          checks.map(({ element }) => element),
        ),
      notes,
    ),
  );

  view.watch(["_findings", "_status"], () => {
    const [findings, waiting] = [view.get("_findings") ?? {}, waitingWords(view.get("_status"))];
    found.set(findings.found, waiting);
    accuracy.set(findings.accuracy, waiting);
    scales.set(findings.scales, waiting);
    beyond.set(findings.beyond, waiting);
    for (const { topic, set } of checks) {
      set(findings[topic], waiting);
      ways[topic].hidden = findings[topic]?.level !== "caution";
    }
  });

  view.watch(["_overview"], () => {
    const overview = view.get("_overview");
    if (!overview) return;
    const color = (row: Leader) => (outcome === null ? ACCENT : directionColor(row));
    const most = Math.max(...overview.leaders.map(({ size }) => size));
    leaders.setRows(overview.leaders, (row) => [
      html("span", { class: "sirt-two-lines", title: row.text }, row.text),
      bar([0, most], [{ to: row.size, color: color(row) }]),
      span("sirt-bench-number", fixed(row.size)),
    ]);
    leaders.setSelection(view.get("selection"));
    fill(
      alphas,
      overview.leaders.map(({ text, size }) => [
        span("sirt-two-lines", text),
        bar([0, 1], [{ to: size, color: ACCENT }]),
        span("sirt-bench-number", fixed(size)),
      ]),
    );
    fill(keys, leaderKeys(overview));
    fill(groups, groupBar(overview));
    fill(gaps, scaleBars(overview));
    fill(ends, overview.ends);
    const lacks = [outcome === null && NO_OUTCOME, !hasPeople && NO_PEOPLE];
    const all = [...overview.fitNotes, ...lacks, ...overview.dataNotes].filter(
      (note) => note !== false,
    );
    const items = all.map((note) => html("li", {}, clamped(note)));
    fill(
      notes,
      all.length > 0 && [div("sirt-heading", "Notes"), html("ul", { tabindex: 0 }, items)],
    );
  });

  view.watch(["selection"], () => leaders.setSelection(view.get("selection")));

  view.watch(["_accuracy", "_comparison", "baselines"], () => {
    const compared = view.get("baselines") && view.get("_comparison");
    const rows = compared || view.get("_accuracy");
    compare.hidden = !hasPeople || !view.hasPython || Boolean(compared);
    compare.disabled = view.get("baselines");
    fill(methods, rows && accuracyRows(rows));
  });
}

function leaderKeys({ groups, leaders, measuresOnly }: Overview): Child {
  if (measuresOnly) return div("sirt-note", "Alpha: how reliable each scale’s sum is, up to 1.");
  if (!groups.length)
    return div("sirt-note", "Discrimination: how sharply answers follow the trait.");
  return [
    div("sirt-note", "The estimated gap between the groups’ answers (KS), from 0 to 1."),
    legend(
      directionKeys(
        leaders,
        groups.map(({ label }) => label),
      ),
    ),
  ];
}

function scaleBars({ scales, groups }: Overview): Child {
  const widest = Math.max(...scales.map(({ size }) => Math.abs(size)));
  const line = ({ name, size }: Overview["scales"][number]) => [
    span("sirt-two-lines", `${name}`),
    bar([-widest, widest], [{ to: size, color: classColor(Number(size > 0)) }]),
    span("sirt-bench-number", signed(size)),
  ];
  return [
    div("sirt-bench-methods", scales.map(line)),
    div("sirt-note", `How many standard deviations higher the group “${groups[1]?.label}” lies.`),
  ];
}

function groupBar({ groups }: Overview): Child {
  const piece = (share: number, side: number) =>
    html("span", { style: { flex: `${share} 0 2px`, background: classColor(side) } });
  return div(
    "sirt-bench-groups",
    div("sirt-note", "The two groups"),
    div(
      "sirt-bench-split",
      groups.map(({ share }, side) => piece(share, side)),
    ),
    legend(
      groups.map(({ label, share, people, weighted }, side) => ({
        label: `${label}: ${fixed(people, 0)} (${percent(share)}${weighted ? " by weight" : ""})`,
        color: classColor(side),
      })),
    ),
  );
}

function accuracyRows(rows: readonly Accuracy[]): Child {
  const digits = rows.length > 1 ? 3 : 2;
  const line = ({ label, auc, auc_low, auc_high, verdict }: Accuracy) => [
    span("", label, verdict && div("sirt-note", verdict)),
    bar(
      [0.5, 1],
      [
        { to: 1, color: "var(--sirt-grid)" },
        { to: auc, color: verdict ? mix(MUTED, 0.5) : mix(ACCENT, 0.75) },
        auc_high !== undefined && { from: auc_low, to: auc_high, color: INK, shape: "whisker" },
      ],
    ),
    span("sirt-bench-number", fixed(auc, digits)),
  ];
  const ends = div("sirt-note sirt-bench-ends", span("", "0.5 chance"), span("", "perfect 1"));
  return [
    div("sirt-bench-methods", rows.map(line), span(""), ends),
    rows.length > 1 &&
      div("sirt-note", "All refitted, and scored on held-out people, with 95% intervals."),
  ];
}
