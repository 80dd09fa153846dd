/** A labeled grid of colored cells, worked by pointer or arrow keys. For a huge one, see heat-map. */

import "./matrix.css";
import { assign, type Child, div, fill, html, type Props } from "../kit/dom";
import { hideTooltip, withTooltip } from "./tooltip";

export interface Cell {
  content?: Child;
  /** The background, such as `divergingColor(value)`. */
  color?: string;
  /** More attributes, such as class, aria-label or aria-selected. Give every cell the same keys. */
  props?: Props;
}

export interface Grid {
  rows: readonly Child[];
  columns: readonly Child[];
  /** The heading over the rows' labels. */
  corner?: Child;
  cell(row: number, column: number): Cell;
  tooltip?(row: number, column: number): Child;
  /** A click, Enter or Space. */
  onActivate?(row: number, column: number): void;
  /** Any other key. Return true if it was used. */
  onKey?(event: KeyboardEvent, row: number, column: number): boolean;
  onFocus?(row: number, column: number): void;
}

export function matrix(label: string) {
  let grid: Grid | undefined;
  let cells: HTMLTableCellElement[][] = [];
  let entry: HTMLElement | undefined;
  const head = html("tr");
  const body = html("tbody");
  const table = html("table", { role: "grid", "aria-label": label }, html("thead", {}, head), body);

  /** Only one cell is in the tab order. */
  function enterAt(cell: HTMLElement | undefined) {
    entry?.setAttribute("tabindex", "-1");
    entry = cell;
    entry?.setAttribute("tabindex", "0");
  }

  function onKey(event: KeyboardEvent, row: number, column: number) {
    const moves: Record<string, [number, number]> = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [Math.max(0, row - 10), column],
      PageDown: [Math.min(cells.length - 1, row + 10), column],
      Home: [row, 0],
      End: [row, (cells[row]?.length ?? 0) - 1],
    };
    const move = moves[event.key];
    if (move) cells[move[0]]?.[move[1]]?.focus();
    else if (event.key === "Enter" || event.key === " ") grid?.onActivate?.(row, column);
    else if (!grid?.onKey?.(event, row, column)) return;
    event.preventDefault();
  }

  function newCell(row: number, column: number) {
    const cell = html("td", {
      role: "gridcell",
      tabindex: -1,
      on: {
        click: () => grid?.onActivate?.(row, column),
        keydown: (event) => onKey(event, row, column),
        focus() {
          enterAt(cell);
          grid?.onFocus?.(row, column);
        },
      },
    });
    return withTooltip(cell, () => grid?.tooltip?.(row, column));
  }

  /** Cells are updated in place while the shape stays, which keeps focus and scrolling. */
  function draw(next: Grid) {
    grid = next;
    const { rows, columns, corner } = next;
    if (cells.length !== rows.length || cells[0]?.length !== columns.length) {
      hideTooltip(table);
      cells = rows.map((_, row) => columns.map((_, column) => newCell(row, column)));
      fill(
        body,
        cells.map((line) => html("tr", {}, html("th", { scope: "row" }), line)),
      );
      enterAt(cells[0]?.[0]);
    }
    table.toggleAttribute("data-active", next.onActivate !== undefined);
    fill(
      head,
      html(corner ? "th" : "td", {}, corner),
      columns.map((name) => html("th", { scope: "col" }, name)),
    );
    for (const [row, line] of cells.entries()) {
      const heading = body.rows[row]?.cells[0];
      if (heading) fill(heading, div("sirt-two-lines", rows[row]));
      for (const [column, element] of line.entries()) {
        const { content, color, props = {} } = next.cell(row, column);
        assign(fill(element, content), props).style.background = color ?? "";
      }
    }
  }

  return {
    element: div("sirt-matrix sirt-scroll", table),
    draw,
    focus: (row: number, column: number) => cells[row]?.[column]?.focus(),
  };
}
