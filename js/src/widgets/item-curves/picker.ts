/** Chooses the question in focus: search, a list, and previous and next. */

import { button } from "../../controls/button";
import type { Control } from "../../controls/control";
import { matches, SEARCH_FROM, search } from "../../controls/search";
import { select } from "../../controls/select";
import { div, fill, html } from "../../kit/dom";
import { counted } from "../../kit/numbers";
import type { Question } from "./state";

export function picker(
  questions: readonly Question[],
  onChange: (question: Question) => void,
): Control<Question> {
  let found = questions;
  let current: Question | undefined;
  const turnTo = (question: Question | undefined) => question && onChange(question);
  const step = (by: number) =>
    turnTo(found.at(((current ? found.indexOf(current) : 0) + by) % found.length));
  const choices = () => found.map((value) => ({ value, label: value.text }));

  const list = select("Question", choices(), onChange);
  const count = html("span", { class: "sirt-note", role: "status" });
  const narrow = (query: string) => {
    found = questions.filter(({ name, text }) => matches(query, name, text));
    list.setChoices(choices());
    fill(count, query && counted(found.length, "match", "matches"));
  };
  const box = search("Search", (query) => {
    narrow(query);
    if (!current || !found.includes(current)) turnTo(found[0]);
  });
  const element = div(
    "sirt-picker",
    list.element,
    div(
      "sirt-segments",
      button("‹", () => step(-1), { "aria-label": "Previous question" }),
      button("›", () => step(1), { "aria-label": "Next question" }),
    ),
    questions.length >= SEARCH_FROM && [box.element, count],
  );
  return {
    element,
    set(question) {
      // Python or a linked widget has turned to a question that the search hides.
      if (question !== current && !found.includes(question)) {
        box.set("");
        narrow("");
      }
      current = question;
      list.set(question);
    },
  };
}
