/** The grid's headings, and the widths that they need. */

import { type Child, div, html, span } from "../../kit/dom";
import { clamp } from "../../kit/numbers";
import { itemLabel, titleOf } from "./parts";
import type { Finding, Item, SkillName } from "./state";

/** The sign by which a heading points to its findings under the grid. */
function flag(findings: Finding[]): Child {
  const level = findings[0]?.level;
  const title = findings.map((finding) => finding.message).join("\n");
  const props = { class: "sirt-q-flag", "data-level": level, role: "img", "aria-label": level };
  return level && html("span", { ...props, title }, "!");
}

/** A name cut where it may break, after each space, hyphen or underscore. */
function wordsOf(skill: SkillName): string[] {
  return String(skill).split(/(?<=[ _-])/);
}

/** In pixels: room for the name's longest word, so that none breaks. Capitals are wider. */
export function skillWidth(skill: SkillName): number {
  const width = (word: string) => 8 * word.trim().length + 2 * word.replace(/\P{Lu}/gu, "").length;
  return clamp(6 + Math.max(...wordsOf(skill).map(width)), 60, 160);
}

export function skillHeading(skill: SkillName, findings: Finding[]): HTMLElement {
  const words = wordsOf(skill).map((word) => [word, html("wbr")]);
  const props = { class: "sirt-q-skill", title: skill };
  return html("div", props, flag(findings), span("sirt-two-lines", words));
}

export function itemHeading(item: Item, findings: Finding[], selected: boolean): HTMLElement {
  return div(
    "sirt-two-lines",
    flag(findings),
    itemLabel(item),
    selected && span("sirt-spoken", ", selected"),
  );
}

/** CSS variables from which the style sheets share out the width. */
export function widths(items: Item[], skills: SkillName[]): Record<string, string | number> {
  const longest = (texts: string[]) => Math.max(...texts.map((text) => text.length));
  const labels = items.map((item) =>
    item.text === titleOf(item) ? item.text : `${item.name} ${item.text}`,
  );
  const label = 40 + 8 * longest(labels);
  return {
    "--sirt-skills": `${skills.reduce<number>((sum, skill) => sum + skillWidth(skill) + 2, 0)}px`,
    "--sirt-label": `${Math.max(label, 110)}px`,
    "--sirt-row": label > 260 ? "35px" : "30px",
  };
}
