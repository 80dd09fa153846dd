import "./legend.css";
import { div, html, span } from "../kit/dom";

export interface Key {
  label: string;
  color: string;
  shape?: "line" | "dashed" | "dot" | "ring" | "tick" | "box";
}

export function swatch(color: string, shape: Key["shape"] = "box"): HTMLElement {
  return html("span", { class: "sirt-swatch", "data-shape": shape, style: { color } });
}

/** HTML, not SVG, so that long labels wrap. False is skipped. */
export function legend(keys: readonly (Key | false)[]): HTMLElement {
  return div(
    "sirt-legend",
    keys.map((key) => key && span("sirt-key", swatch(key.color, key.shape), key.label)),
  );
}
