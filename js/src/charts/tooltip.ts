/** One tooltip for each view, kept inside it, since a notebook clips what sticks out. */

import "./tooltip.css";
import { assign, type Child, fill, html } from "../kit/dom";
import { clamp } from "../kit/numbers";

const GAP = 12;

function existing(anchor: Element) {
  return anchor.closest(".sirt")?.querySelector<HTMLElement>(":scope > .sirt-tooltip");
}

/** Shows `content` beside the pointer if one is given, or else under `anchor`. */
export function showTooltip(anchor: Element, content: Child, pointer?: MouseEvent): void {
  const root = anchor.closest(".sirt");
  if (!root) return;
  const tip =
    existing(anchor) ?? root.appendChild(html("div", { class: "sirt-tooltip", role: "tooltip" }));
  fill(tip, content);
  const bounds = root.getBoundingClientRect();
  const near = pointer
    ? new DOMRect(pointer.clientX, pointer.clientY)
    : anchor.getBoundingClientRect();
  const place = (before: number, after: number, size: number, room: number) =>
    clamp(after + GAP + size <= room ? after + GAP : before - GAP - size, 0, room - size);
  const [x, y] = [near.left - bounds.left, near.top - bounds.top];
  tip.style.left = `${place(x, x, tip.offsetWidth, bounds.width - 2)}px`;
  tip.style.top = `${place(y, y + near.height, tip.offsetHeight, bounds.height - 2)}px`;
}

export function hideTooltip(anchor: Element): void {
  existing(anchor)?.remove();
}

/** Gives an element a tooltip on hover and on focus, which Escape dismisses. Returns it. */
export function withTooltip<E extends HTMLElement | SVGElement>(
  element: E,
  content: () => Child,
): E {
  const hide = () => hideTooltip(element);
  const show = (pointer?: MouseEvent) => {
    const shown = content();
    if (shown) showTooltip(element, shown, pointer);
  };
  return assign(element, {
    on: {
      pointermove: show,
      focus: () => element.matches(":focus-visible") && show(),
      pointerleave: hide,
      blur: hide,
      keydown: (event) => event.key === "Escape" && hide(),
    },
  });
}
