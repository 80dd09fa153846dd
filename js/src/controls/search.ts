import "./control.css";
import { html } from "../kit/dom";
import type { Control } from "./control";

/** A list shorter than this is quicker to read than to search. */
export const SEARCH_FROM = 13;

export function search(label: string, onChange: (query: string) => void): Control<string> {
  const input = html("input", {
    type: "search",
    class: "sirt-input",
    placeholder: "Search",
    "aria-label": label,
    on: { input: () => onChange(input.value) },
  });
  return {
    element: input,
    set(query) {
      // Assigning the same text would still move the caret.
      if (input.value !== query) input.value = query;
    },
  };
}

/** Whether every word of the query is somewhere in the texts, in any letter case. */
export function matches(query: string, ...texts: (string | number)[]): boolean {
  const text = texts.join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
