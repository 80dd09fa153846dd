/** The controls that choose whose questionnaire is shown. */

import { button } from "../../controls/button";
import { entry } from "../../controls/entry";
import { select } from "../../controls/select";
import { div, fill, html } from "../../kit/dom";
import { counted, fixed } from "../../kit/numbers";
import type { View } from "../../kit/widget";
import type { Among, State } from "./state";

export function picker(view: View<State>): HTMLElement {
  const [negative, positive] = view.get("_outcome").labels;
  const person = entry("Person", (label) => label && view.ask("show", { label }), {
    placeholder: "New",
  });
  const arrow = (text: string, name: string, by: number) =>
    button(text, () => view.ask("_step", { by }), { "aria-label": name, title: name });
  const groups = [
    { value: "everyone", label: "Everyone" },
    { value: "positive", label: positive },
    { value: "negative", label: negative },
  ] as const;
  const among = select<Among>("among", groups, (value) => view.set({ among: value }));
  const people = div(
    "sirt-toolbar",
    person.element,
    div("sirt-segments", arrow("←", "Previous person", -1), arrow("→", "Next person", 1)),
    among.element,
  );
  const blank = button("New questionnaire", () => {
    view.ask("_undo");
    view.set({ row: null });
  });
  const undo = button("Undo changes", () => view.ask("_undo"));
  const status = html("span", { class: "sirt-note sirt-place", role: "status" });

  view.watch(["_sheet", "row", "among"], () => {
    const sheet = view.get("_sheet");
    const changes = sheet.answers.filter((place, item) => place !== sheet.own[item]).length;
    const row = view.get("row");
    people.hidden = sheet.people === 0;
    person.set(sheet.label ?? "");
    among.set(view.get("among"));
    undo.disabled = changes === 0 || !view.hasPython;
    undo.hidden = row === null;
    fill(
      status,
      row !== null && `${fixed(row + 1, 0)} of ${fixed(sheet.people, 0)}`,
      row !== null && changes > 0 && `, with ${counted(changes, "answer")} changed`,
      row === null && !sheet.madeUp && `${changes} of ${sheet.own.length} answered`,
    );
  });
  return div("sirt-toolbar", view.needsPython(div("sirt-toolbar", people, blank, undo)), status);
}
