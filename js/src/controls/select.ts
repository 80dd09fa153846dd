import "./control.css";
import { fill, html, span } from "../kit/dom";
import type { Choice, Control } from "./control";

export interface Select<Value> extends Control<Value> {
  setChoices(choices: readonly Choice<Value>[]): void;
}

export function select<Value>(
  label: string,
  initial: readonly Choice<Value>[],
  onChange: (value: Value) => void,
): Select<Value> {
  let choices = initial;
  let current: Value | undefined;
  const input = html("select", {
    class: "sirt-input",
    "aria-label": label,
    on: {
      change() {
        const choice = choices[input.selectedIndex];
        if (choice) onChange(choice.value);
      },
    },
  });
  const control: Select<Value> = {
    element: html("label", { class: "sirt-field" }, span("sirt-label", label), input),
    set(value) {
      current = value;
      const place = choices.findIndex((choice) => choice.value === value);
      if (input.selectedIndex !== place) input.selectedIndex = place;
    },
    setChoices(next) {
      choices = next;
      fill(
        input,
        choices.map((choice) => html("option", { title: choice.hint }, choice.label)),
      );
      if (current !== undefined) control.set(current);
    },
  };
  control.setChoices(initial);
  return control;
}
