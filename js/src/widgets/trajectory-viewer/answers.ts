import { type Child, div, html } from "../../kit/dom";
import { counted, signed } from "../../kit/numbers";
import type { Shown } from "./state";

/** What moved the estimate into the chosen wave. */
export function stepInWords({ about, path, own, wave }: Shown): string {
  const count = path.answers[wave]?.filter((answer) => answer !== null).length ?? 0;
  const basis = count ? `${counted(count, "answer")} in all` : "No answers: a missed wave";
  if (!wave) return `${basis}.`;
  const change = signed((own.mean[wave] ?? 0) - (own.mean[wave - 1] ?? 0));
  const taken = about.actions.length ? path.actions[wave - 1] : null;
  const after = taken === null ? "" : `, after the action “${taken}”`;
  return `${basis}. The estimate moved by ${change}${after}.`;
}

/** The skill's questions, with the answers at this wave beside those at the one before. */
export function answerTable({ about, path, skill, wave }: Shown): Child {
  const places = wave ? [wave - 1, wave] : [wave];
  const rows = about.items.flatMap((item, column) => {
    const answers = places.map((place) => path.answers[place]?.[column] ?? null);
    if (!item.skills[skill] || answers.every((answer) => answer === null)) return [];
    const wording = html("td", { title: item.text }, div("sirt-two-lines", item.text));
    return html(
      "tr",
      {},
      wording,
      answers.map((answer) => html("td", {}, answer ?? "–")),
    );
  });
  if (!rows.length) return div("sirt-note", "No question on this skill was answered here.");
  const titles = ["Question", ...places.map((place) => `Wave ${path.waves[place]}`)];
  const head = html(
    "tr",
    {},
    titles.map((title) => html("th", { scope: "col" }, title)),
  );
  return html("table", { class: "sirt-table" }, html("thead", {}, head), html("tbody", {}, rows));
}
