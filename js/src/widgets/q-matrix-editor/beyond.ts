/** Says how many skills lie beyond each side of the grid, since many browsers hide scroll bars. */

import { button } from "../../controls/button";
import { assign, div, fill } from "../../kit/dom";
import { counted } from "../../kit/numbers";

/** A column counts as in view if no more pixels than this are cut off. */
const SLACK = 4;

export function skillsBeyond(box: HTMLElement): HTMLElement {
  function measure() {
    const [corner, ...columns] = [...box.querySelectorAll("thead th")].map((heading) =>
      heading.getBoundingClientRect(),
    );
    const [start, end] = [corner?.right ?? 0, box.getBoundingClientRect().left + box.clientWidth];
    const skills = columns.slice(0, -1);
    return {
      room: end - start,
      before: skills.filter(({ left }) => left < start - SLACK).length,
      after: skills.filter(({ right }) => right > end + SLACK).length,
    };
  }
  const turn = (way: number) => box.scrollBy({ left: 0.7 * way * measure().room });
  const [back, on] = [button("", () => turn(-1)), button("", () => turn(1))];
  const element = assign(div("sirt-q-beyond", back, on), { hidden: true });

  function update() {
    const { before, after } = measure();
    element.hidden = !before && !after;
    // Not `disabled`, which would take the keyboard's focus away at the grid's end.
    assign(fill(back, "← ", before > 0 ? counted(before, "more skill") : "First skill"), {
      "aria-disabled": !before,
    });
    assign(fill(on, after > 0 ? counted(after, "more skill") : "Last skill", " →"), {
      "aria-disabled": !after,
    });
  }
  box.addEventListener("scroll", update, { passive: true });
  const sizes = new ResizeObserver(() => requestAnimationFrame(update));
  for (const part of [box, ...box.children]) sizes.observe(part);
  return element;
}
