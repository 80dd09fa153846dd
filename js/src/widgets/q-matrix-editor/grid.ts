/** The grid: a row for each item that the search finds, a column for each skill, and one to drop. */

import { type Cell, matrix } from "../../charts/matrix";
import { hideTooltip, showTooltip } from "../../charts/tooltip";
import { matches } from "../../controls/search";
import { assign, type Child, div, fill, html, span } from "../../kit/dom";
import { counted } from "../../kit/numbers";
import { focusOf, type ItemName, toggled } from "../../kit/selection";
import { cellTooltip, drawCell, factsOf } from "./cell";
import { itemLabel, markAge } from "./parts";
import type { Editor, Finding, Item } from "./state";

/** The sign by which a heading points to its findings under the grid. */
function flag(findings: Finding[]): Child {
  const level = findings[0]?.level;
  const title = findings.map((finding) => finding.message).join("\n");
  const props = { class: "sirt-q-flag", "data-level": level, role: "img", "aria-label": level };
  return level && html("span", { ...props, title }, "!");
}

function dropCell({ name }: Item, dropped: boolean): Cell {
  const label = `${dropped ? "Restore" : "Drop"} ${name}`;
  const props = { "data-kind": "drop", "data-locked": false, "aria-label": label };
  return { content: dropped ? "↺" : "×", props };
}

export function grid(view: Editor, items: Item[]): HTMLElement {
  const table = matrix("Q-matrix: items by skills");
  const nothing = div("sirt-note");
  let shown: { item: Item; row: number }[] = [];
  let [withShift, revealed]: [boolean, ItemName | undefined] = [false, undefined];
  let focus: [number, number] = [0, 0];
  const noteShift = (event: MouseEvent | KeyboardEvent) => {
    withShift = event.shiftKey;
  };
  table.element.addEventListener("click", noteShift, true);
  table.element.addEventListener("keydown", noteShift, true);
  const select = (name: ItemName) => view.set({ selection: toggled(view.get("selection"), name) });

  function draw() {
    const [design, review, selection] = [
      view.get("_design"),
      view.get("_review"),
      view.get("selection"),
    ];
    if (!design) return;
    const query = view.get("search");
    shown = items.flatMap((item, row) =>
      matches(query, item.name, item.text) ? { item, row } : [],
    );
    const last = design.skills.length;
    const findings = review?.findings ?? [];
    const strongest = (review?.fit?.statistic ?? [])
      .flatMap((line, row) => line.filter((_, column) => !review?.cells[row]?.[column]))
      .reduce<number>((most, value) => Math.max(most, value ?? 0), 1);

    const at = (place: number, column: number) => {
      const { item, row } = shown[place] ?? { item: { name: "", text: "" }, row: 0 };
      return factsOf(item, design, review, row, column);
    };
    const act = (verb: "toggle" | "lock" | "drop", place: number, column: number) => {
      const { item, skill, locked, dropped } = at(place, column);
      if (verb === "drop" || column === last) {
        view.ask(dropped ? "restore_item" : "drop_item", { item: item.name });
      } else {
        view.ask(verb === "lock" && locked ? "unlock" : verb, { item: item.name, skill });
      }
    };
    const tooltip = (place: number, column: number) => {
      const facts = at(place, column);
      if (column < last) return cellTooltip(facts);
      return `${facts.dropped ? "Restore" : "Drop"} ${facts.item.name}`;
    };

    const focused = table.element.querySelector("td:focus");
    table.draw({
      corner: query ? `${shown.length} of ${counted(items.length, "item")}` : "Item",
      columns: [
        ...design.skills.map((skill) =>
          html(
            "div",
            { class: "sirt-q-skill", title: skill },
            flag(findings.filter((finding) => finding.skills.includes(skill))),
            span("sirt-two-lines", skill),
          ),
        ),
        span("sirt-spoken", "Drop or restore"),
      ],
      rows: shown.map(({ item, row }) =>
        html(
          "span",
          {
            class: "sirt-q-item",
            title: item.text || undefined,
            "data-selected": selection.includes(item.name),
            "data-dropped": design.dropped[row],
            on: { click: () => select(item.name) },
          },
          flag(findings.filter((finding) => finding.items.includes(item.name))),
          itemLabel(item),
          selection.includes(item.name) && span("sirt-spoken", ", selected"),
        ),
      ),
      cell(place, column) {
        const facts = at(place, column);
        return column < last ? drawCell(facts, strongest) : dropCell(facts.item, facts.dropped);
      },
      tooltip,
      onActivate: view.hasPython
        ? (place, column) => act(withShift ? "lock" : view.get("click"), place, column)
        : undefined,
      onKey(event, place, column) {
        const key = event.ctrlKey || event.metaKey || event.altKey ? "" : event.key.toLowerCase();
        if (key === "s") select(at(place, column).item.name);
        else if (key === "l" && view.hasPython && column < last) act("lock", place, column);
        else if (key === "d" && view.hasPython) act("drop", place, column);
        else return false;
        return true;
      },
      onFocus(place, column) {
        focus = [place, column];
      },
    });
    markAge(view, table.element, review?.revision);
    assign(fill(nothing, "No item matches the search."), { hidden: shown.length > 0 });

    // A skill more or less makes new cells, and a refit outdates the tooltip.
    if (focused && !focused.isConnected) table.focus(focus[0], Math.min(focus[1], last - 1));
    hideTooltip(table.element);
    if (focused?.matches(":focus-visible")) showTooltip(focused, tooltip(...focus));
    if (revealed !== focusOf(selection)) {
      revealed = focusOf(selection);
      requestAnimationFrame(reveal);
    }
  }

  /** Scrolls the grid, and never the notebook, to the item that a linked widget chose. */
  function reveal() {
    const place = shown.findIndex(({ item }) => item.name === revealed);
    const line = table.element.querySelector("tbody")?.rows[place]?.getBoundingClientRect();
    const box = table.element.getBoundingClientRect();
    if (line && (line.top < box.top + 24 || line.bottom > box.bottom)) {
      table.element.scrollTop += line.top - box.top - box.height / 2;
    }
  }

  view.watch(["_design", "_review", "search", "selection"], draw);
  return div("sirt-q-grid", table.element, nothing);
}
