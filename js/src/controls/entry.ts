import "./control.css";
import { html, type Props, span } from "../kit/dom";
import type { Control } from "./control";

/** A small box for a typed value, which counts on Enter or on leaving it. */
export function entry(
  label: string,
  onChange: (text: string) => void,
  props: Props = {},
): Control<string> {
  let current = "";
  const input = html("input", {
    class: "sirt-input",
    style: { width: "6.5em" },
    ...props,
    on: {
      change() {
        const typed = input.value.trim();
        // What is refused must not stay in the box; what is accepted comes back through `set`.
        input.value = current;
        onChange(typed);
      },
    },
  });
  return {
    element: html("label", { class: "sirt-field" }, span("sirt-label", label), input),
    set(text) {
      if (text !== current) input.value = current = text;
    },
  };
}
