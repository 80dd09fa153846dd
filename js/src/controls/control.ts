import "./control.css";

/** A control is built once and then `set`, so that it keeps focus. `set` never calls back. */
export interface Control<Value> {
  element: HTMLElement;
  set(value: Value): void;
}

export interface Choice<Value> {
  value: Value;
  label: string;
  /** A longer explanation, shown on hover. */
  hint?: string;
}

/** Where an arrow key, Home or End leads in a list of `count`; undefined for other keys. */
export function placeAfterKey(key: string, place: number, count: number): number | undefined {
  const places: Record<string, number> = {
    ArrowLeft: place - 1,
    ArrowUp: place - 1,
    ArrowRight: place + 1,
    ArrowDown: place + 1,
    PageUp: place - 10,
    PageDown: place + 10,
    Home: 0,
    End: count - 1,
  };
  const next = places[key];
  return next === undefined ? undefined : Math.max(0, Math.min(count - 1, next));
}
