/** Knobs on a plot that move by pointer or by arrow keys. Each is a slider to a screen reader. */

import { assign, div, html } from "../kit/dom";
import { clamp, fixed, snap } from "../kit/numbers";
import type { Scales } from "./axes";

export interface Handle {
  /** Its accessible name, unique in the plot. */
  label: string;
  /** Where it sits, in data units. */
  x: number;
  y: number;
  /** The way it is dragged. Its value is its place on that axis, unless `value` says otherwise. */
  axis: "x" | "y";
  min: number;
  max: number;
  step: number;
  /** For a handle whose value is not its place, such as a slope: give both. */
  value?: number;
  valueAt?(x: number, y: number): number;
  format?: (value: number) => string;
  color?: string;
  shape?: "circle" | "diamond" | "square";
  /** A character or two on the knob. */
  badge?: string | number;
  onChange(value: number): void;
}

const STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
  Home: -Infinity,
  End: Infinity,
};

const currentValue = (handle: Handle) => handle.value ?? handle[handle.axis];

function move(handle: Handle, value: number) {
  if (!Number.isNaN(value)) {
    handle.onChange(clamp(snap(value, handle.step), handle.min, handle.max));
  }
}

function knob(first: Handle, locate: (event: MouseEvent) => [number, number]) {
  const state = {
    handle: first,
    element: html("div", { class: "sirt-handle", role: "slider", tabindex: 0 }),
  };
  assign(state.element, {
    on: {
      pointerdown: (event) => state.element.setPointerCapture(event.pointerId),
      pointermove(event) {
        if (!state.element.hasPointerCapture(event.pointerId)) return;
        const [x, y] = locate(event);
        move(state.handle, state.handle.valueAt?.(x, y) ?? { x, y }[state.handle.axis]);
      },
      keydown(event) {
        const steps = STEPS[event.key];
        if (!steps) return;
        event.preventDefault();
        const distance = steps * state.handle.step * (event.shiftKey ? 10 : 1);
        move(state.handle, currentValue(state.handle) + distance);
      },
    },
  });
  return state;
}

/** Knobs outlive redraws, so that a drag or the keyboard's focus is never dropped. */
export function handleLayer(locate: (event: MouseEvent) => [number, number]) {
  const element = div("sirt-handles");
  const knobs = new Map<string, ReturnType<typeof knob>>();

  function draw(handles: readonly Handle[], { x, y }: Scales) {
    for (const [label, old] of knobs) {
      if (handles.some((handle) => handle.label === label)) continue;
      old.element.remove();
      knobs.delete(label);
    }
    for (const handle of handles) {
      const state = knobs.get(handle.label) ?? knob(handle, locate);
      if (!knobs.has(handle.label)) element.append(state.element);
      knobs.set(handle.label, state);
      state.handle = handle;
      const text = (handle.format ?? fixed)(currentValue(handle));
      assign(state.element, {
        title: `${handle.label}: ${text}`,
        "aria-label": handle.label,
        "aria-orientation": handle.axis === "x" ? "horizontal" : "vertical",
        "aria-valuemin": handle.min,
        "aria-valuemax": handle.max,
        "aria-valuenow": currentValue(handle),
        "aria-valuetext": text,
        "data-shape": handle.shape,
        "data-badge": handle.badge,
        style: {
          left: `${clamp(x(handle.x), x.range[0], x.range[1])}px`,
          top: `${clamp(y(handle.y), y.range[1], y.range[0])}px`,
          "--sirt-color": handle.color,
        },
      });
    }
  }
  return { element, draw };
}
