/** The tab in which skills are added, renamed, merged and removed. */

import { button } from "../../controls/button";
import { select } from "../../controls/select";
import { div, fill, html, span } from "../../kit/dom";
import { counted, fixed } from "../../kit/numbers";
import { divergingColor } from "../../kit/palette";
import { asking, ifChanged, namingForm, redraw, scrolling, table, watchTab } from "./parts";
import type { Contents, Editor, SkillName } from "./state";

function skillRow(view: Editor, skill: SkillName, column: number, count: number): HTMLElement {
  const name = html("input", {
    class: "sirt-input",
    value: skill,
    "aria-label": `Name of the skill ${skill}`,
    "data-key": column,
    on: {
      change() {
        view.ask("rename_skill", { skill, name: name.value });
        // A refused name must not stay, and an accepted one comes back from Python.
        name.value = String(skill);
      },
    },
  });
  return html(
    "li",
    {},
    view.hasPython ? name : span("", skill),
    span("sirt-note", counted(count, "item")),
    view.hasPython &&
      asking(
        view,
        "Remove",
        "remove_skill",
        { skill },
        { "aria-label": `Remove the skill ${skill}` },
      ),
  );
}

function mergeControls(view: Editor): HTMLElement {
  const pair: Record<string, SkillName | undefined> = {};
  const chooser = (label: string, role: string) => ({
    role,
    control: select<SkillName | undefined>(label, [], (skill) => {
      pair[role] = skill;
    }),
  });
  const choosers = [chooser("Merge", "skill"), chooser("into", "into")];
  const element = div(
    "sirt-q-form",
    choosers.map(({ control }) => control.element),
    button("Merge", () => view.ask("merge_skills", pair)),
  );
  view.watch(["_design"], () => {
    const skills = view.get("_design")?.skills ?? [];
    element.hidden = skills.length < 2;
    if (
      !ifChanged(element, skills, () =>
        Object.assign(pair, { skill: skills.at(-1), into: skills[0] }),
      )
    )
      return;
    for (const { role, control } of choosers) {
      control.setChoices(skills.map((value) => ({ value, label: String(value) })));
      control.set(pair[role]);
    }
  });
  return view.needsPython(element);
}

function estimates({ skills, reliability, correlations, errors }: NonNullable<Contents["skills"]>) {
  const correlation = (row: number, column: number) => {
    const value = correlations[row]?.[column] ?? null;
    const title = `Standard error ${fixed(errors[row]?.[column] ?? null)}`;
    const style = { background: divergingColor(0.8 * (value ?? 0)) };
    return column < row && html("span", { class: "sirt-q-sample", title, style }, fixed(value));
  };
  const earlier = skills.slice(0, -1).map((_, column) => column);
  const rows = skills.map((skill, row) => [
    `${row + 1}. ${skill}`,
    fixed(reliability[row] ?? null),
    ...earlier.map((column) => correlation(row, column)),
  ]);
  const head = ["Skill", "Reliability", ...earlier.map((column) => `with ${column + 1}`)];
  return [
    div("sirt-heading", "Reliability of the scores, and correlations"),
    scrolling("Reliability and correlations of the skills", table(head, rows)),
  ];
}

export function skillsTab(view: Editor, panel: HTMLElement): void {
  const list = html("ul", { class: "sirt-q-list" });
  const results = div("sirt-stack");
  const adding = namingForm("Name of a new skill", "Add skill", (name) =>
    view.ask("add_skill", { name }),
  );
  panel.append(div("sirt-stack", list, view.needsPython(adding), mergeControls(view), results));
  view.watch(["_design"], () => {
    const design = view.get("_design");
    const used = design?.cells.filter((_, row) => !design.dropped[row]) ?? [];
    const count = (column: number) => used.filter((line) => line[column]).length;
    redraw(
      list,
      design?.skills.map((skill, column) => skillRow(view, skill, column, count(column))),
    );
  });
  watchTab(view, "skills", results, (content) => fill(results, content && estimates(content)));
}
