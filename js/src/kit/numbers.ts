/** Small arithmetic, and numbers as readers see them. Python sends NaN as null, shown as a dash. */

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** `count` evenly spaced numbers, both ends included. */
export function evenly(low: number, high: number, count: number): number[] {
  return Array.from({ length: count }, (_, place) => low + ((high - low) * place) / (count - 1));
}

/** The nearest multiple of `step`, without binary dust such as 0.30000000000000004. */
export function snap(value: number, step: number): number {
  return Number((Math.round(value / step) * step).toPrecision(12));
}

export function fixed(value: number | null, digits = 2): string {
  if (value === null || !Number.isFinite(value)) return "–";
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const size = Math.abs(value);
  const text = size < 1000 ? size.toFixed(digits) : size.toLocaleString("en-US", options);
  return value < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

export function signed(value: number | null, digits = 2): string {
  const text = fixed(value, digits);
  return value !== null && value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

export function percent(share: number | null, digits = 0): string {
  return share === null ? "–" : `${fixed(100 * share, digits)}%`;
}

/** "1 item", "5,092 people". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${fixed(count, 0)} ${count === 1 ? one : many}`;
}
