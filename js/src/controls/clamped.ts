import { assign, type Child, fill, span } from "../kit/dom";
import { button } from "./button";

/** In characters. The gap between the two means that the button never reveals just a few words. */
const [LONGEST, SHOWN] = [400, 220];

/** A message that may quote long item names: its start, and a button for the rest. */
export function clamped(text: string): Child {
  if (text.length <= LONGEST) return text;
  const start = `${text.slice(0, SHOWN).replace(/\s+\S*$/, "")}…`;
  const words = span("");
  const toggle = button("", () => show(toggle.ariaExpanded !== "true"), { class: "sirt-more" });
  function show(all: boolean) {
    fill(words, all ? text : start);
    fill(assign(toggle, { "aria-expanded": all }), all ? "Show less" : "Show all");
  }
  show(false);
  return [words, " ", toggle];
}
