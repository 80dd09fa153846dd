import "./control.css";
import { type Child, html, type Props } from "../kit/dom";
import type { Control } from "./control";

export function button(label: Child, onClick: () => void, props: Props = {}): HTMLButtonElement {
  const base = { type: "button", class: "sirt-button", on: { click: () => onClick() } };
  return html("button", { ...base, ...props }, label);
}

export function checkbox(label: string, onChange: (checked: boolean) => void): Control<boolean> {
  const input = html("input", { type: "checkbox", on: { change: () => onChange(input.checked) } });
  return {
    element: html("label", { class: "sirt-field" }, input, label),
    set(checked) {
      input.checked = checked;
    },
  };
}
