/** Builds elements. A string is always text, never HTML, so wording from users is safe anywhere. */

export type Child = Node | string | number | false | null | undefined | readonly Child[];

/** Attributes by name (false and undefined leave one out), CSS properties, and event listeners. */
export interface Props {
  style?: Record<string, string | number | undefined>;
  on?: { [Name in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Name]) => void };
  [attribute: string]: unknown;
}

function nodes(child: Child): (Node | string)[] {
  if (child === false || child === null || child === undefined) return [];
  if (child instanceof Node) return [child];
  return typeof child === "object" ? child.flatMap(nodes) : [String(child)];
}

/** Replaces what an element holds. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...nodes(children));
  return element;
}

/**
 * Like `fill`, but a child that equals the one in its place is left alone, which spares the browser
 * its styling and layout. Only for content with no listeners: they are not compared.
 */
export function refill(element: Element, ...children: Child[]): void {
  const [old, wanted] = [[...element.childNodes], nodes(children)];
  for (const [place, child] of wanted.entries()) {
    const [was, node] = [old[place], typeof child === "string" ? new Text(child) : child];
    if (!was) element.append(node);
    else if (!was.isEqualNode(node)) was.replaceWith(node);
  }
  for (const extra of old.slice(wanted.length)) extra.remove();
}

/** Scrolls a positioned box, and never the notebook, until `row` shows under its sticky `head`. */
export function reveal(box: HTMLElement, row: HTMLElement, head?: HTMLElement): void {
  if (!box.clientHeight) return;
  const highest = row.offsetTop - (head?.offsetHeight ?? 0);
  const lowest = row.offsetTop + row.offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(highest, Math.max(lowest, box.scrollTop));
}

/** Changes an element in place, which keeps its focus. */
export function assign<E extends HTMLElement | SVGElement>(element: E, props: Props): E {
  const { style = {}, on = {}, ...attributes } = props;
  for (const [name, value] of Object.entries(attributes)) {
    const absent = value === undefined || (value === false && !name.startsWith("aria-"));
    if (absent) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  for (const [name, value] of Object.entries(style)) {
    element.style.setProperty(name, String(value ?? ""));
  }
  for (const [name, listener] of Object.entries(on)) {
    element.addEventListener(name, listener as EventListener);
  }
  return element;
}

function holding<E extends Element>(fresh: E, children: Child[]): E {
  return children.length ? fill(fresh, children) : fresh;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  props: Props = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return holding(assign(document.createElement(tag), props), children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  props: Props = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return holding(assign(element, props), children);
}

export function div(classes: string, ...children: Child[]): HTMLDivElement {
  return html("div", { class: classes }, children);
}

export function span(classes: string, ...children: Child[]): HTMLSpanElement {
  return html("span", { class: classes }, children);
}

/** An id that no other view on the page has, for ARIA references. */
export function uniqueId(): string {
  return `sirt-${Math.random().toString(36).slice(2)}`;
}
