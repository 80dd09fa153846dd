/** The words and colors that the list and the detail share. */

import { fixed } from "../../kit/numbers";
import { classColor, MUTED, mix, orderedColor } from "../../kit/palette";
import type { Answer, Entry, Role } from "./state";

export const ROLES: Record<Role, string> = {
  item: "Item",
  outcome: "Outcome",
  weight: "Weight",
  person: "Person",
  ignored: "Ignored",
};

export const FLAGS: Record<Entry["flag"], string> = {
  "": "",
  nominal: "In no order",
  unordered: "Needs an order",
  letters: "Needs a key",
  constant: "Constant",
  reversed: "Runs against the rest",
  weak: "Weak",
};

/** Whether it would be an item if its answers had an order. */
export const isWaiting = ({ flag }: Entry) => flag === "unordered" || flag === "letters";

export function roleInWords(entry: Entry): string {
  if (isWaiting(entry)) return "Set aside for now";
  return entry.reversed ? "Item, reversed" : ROLES[entry.role];
}

export function onScale(entry: Entry): Answer[] {
  return entry.answers.filter((answer) => !answer.missing);
}

export function colorOf(entry: Entry, answer: Answer, place: number): string {
  if (answer.missing) return mix(MUTED, 0.25);
  if (answer.code === null) return mix(MUTED, place % 2 ? 0.45 : 0.65);
  if (entry.role === "outcome") return classColor(answer.code);
  return orderedColor(place, onScale(entry).length);
}

/** What there is to know about a column, in a sentence or two. */
export function verdict(entry: Entry): string {
  if (entry.role === "ignored") return `Set aside: ${entry.reason}.`;
  if (entry.role === "outcome") return "What the items are to predict.";
  if (entry.role === "weight") return "What each row counts for.";
  if (entry.role === "person") return "Rows with the same value here belong to one person.";
  const size = `Its correlation with the other items is ${fixed(entry.correlation)}.`;
  return {
    "": entry.correlation === null ? "" : size,
    nominal:
      "The order of these answers is not known, so they are used in no order. If they have one," +
      " the models can do a little better with it: move the lowest to the top, and press" +
      " “Use this order”.",
    unordered:
      "The order of these answers is not known, so the column is set aside for now. If they have" +
      " one, move the lowest to the top, and press “Use this order”.",
    letters:
      "These answers are letters, as in an exam, so the column is set aside for now. Open the" +
      " data again with key=, which gives each question’s right answer.",
    constant: "Its answers do not differ, so it can tell nothing. Models set it aside.",
    reversed: `${size} Reversing it makes sums add up; the models predict the same either way.`,
    weak: `${size} It has little in common with them, but may still predict the outcome.`,
  }[entry.flag];
}
