/** Linked widgets share `selection`, a list of item names whose last is the item in focus. */

export type ItemName = string | number;

export function focusOf(selection: readonly ItemName[]): ItemName | undefined {
  return selection.at(-1);
}

/** For a view of many items: adds the item, which puts it in focus, or takes it out. */
export function toggled(selection: readonly ItemName[], name: ItemName): ItemName[] {
  const others = selection.filter((other) => other !== name);
  return others.length < selection.length ? others : [...others, name];
}

/** For a view of one item: turns to it, without piling up the items that were passed on the way. */
export function withFocus(selection: readonly ItemName[], name: ItemName): ItemName[] {
  const kept = selection.includes(name) ? toggled(selection, name) : selection.slice(0, -1);
  return [...kept, name];
}
