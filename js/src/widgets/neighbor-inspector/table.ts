/** The questionnaire: each question's answers to click, its points, and the neighbors' answers. */

import { bar } from "../../charts/bar";
import { swatch } from "../../charts/legend";
import { button } from "../../controls/button";
import { placeAfterKey } from "../../controls/control";
import { matches } from "../../controls/search";
import { assign, div, fill, html, refill, reveal, span } from "../../kit/dom";
import { fixed, signed } from "../../kit/numbers";
import type { Outcome } from "../../kit/outcome";
import { ACCENT, classColor, mix } from "../../kit/palette";
import type { ItemName } from "../../kit/selection";
import { answerLabel, type Case, MISSING, type Question, type Sheet } from "./state";

export interface TableEvents {
  /** Undefined where answers can't be changed. */
  onAnswer: ((item: number, place: number) => void) | undefined;
  onFocus(name: ItemName): void;
  onCompare(column: number): void;
}

const code = (question: Question, place: number) =>
  String(question.codes[place] ?? "–").replace("-", "−");

/** Rows and cells are made once and changed in place: there may be 430 rows. */
export function questionnaire(questions: readonly Question[], outcome: Outcome, on: TableEvents) {
  let answers: readonly number[] = [];
  const lines = questions.map(newLine);
  const headings: HTMLButtonElement[] = [];
  const head = html(
    "tr",
    {},
    html("th", { scope: "col" }, "Question and answer"),
    html("th", { scope: "col", class: "sirt-points" }, "Points"),
  );
  const body = html(
    "tbody",
    {},
    lines.map(({ row }) => row),
  );
  const table = html("table", { "aria-label": "Answers" }, html("thead", {}, head), body);
  const empty = div("sirt-note sirt-empty", "No question has these words.");
  const element = div("sirt-scroll sirt-questionnaire", table, empty);
  let entry = lines[0];

  /** The whole table is one stop for the Tab key: the chosen answer of one row. */
  function enterAt(line: typeof entry) {
    for (const option of entry?.options ?? []) option.tabIndex = -1;
    entry = line;
    const stop = line?.options[Math.max(answers[line.item] ?? 0, 0)];
    stop?.setAttribute("tabindex", "0");
    return stop;
  }

  function onKey(event: KeyboardEvent, item: number, place: number) {
    const listed = lines.filter(({ row }) => !row.hidden);
    const options = lines[item]?.options ?? [];
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
      const next = placeAfterKey(event.key, place, options.length) ?? place;
      options[next]?.focus();
      on.onAnswer?.(item, next);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      on.onAnswer?.(item, MISSING);
    } else {
      const at = listed.findIndex((line) => line.item === item);
      const next = listed[placeAfterKey(event.key, at, listed.length) ?? -1];
      if (!next) return;
      enterAt(next)?.focus();
      on.onFocus(next.question.name);
    }
    event.preventDefault();
  }

  function newLine(question: Question, item: number) {
    const options = question.labels.map((label, place) =>
      html(
        "button",
        {
          type: "button",
          class: "sirt-button",
          role: "radio",
          tabindex: -1,
          title: label,
          "aria-label": label,
          "aria-disabled": !on.onAnswer,
          on: {
            click: () => on.onAnswer?.(item, answers[item] === place ? MISSING : place),
            keydown: (event) => onKey(event, item, place),
          },
        },
        span("sirt-code", code(question, place)),
        label !== String(question.codes[place]) && span("sirt-words", label),
      ),
    );
    const points = html("td", { class: "sirt-points sirt-result" });
    const row = html(
      "tr",
      { on: { click: () => on.onFocus(question.name) } },
      html(
        "td",
        {},
        html("div", { class: "sirt-two-lines", title: question.text }, question.text),
        html("div", { role: "radiogroup", "aria-label": question.text }, options),
      ),
      points,
    );
    const shown = { answer: "", points: "" };
    return { question, item, row, options, points, shown, cells: [] as HTMLElement[] };
  }

  function setColumns(count: number) {
    while (headings.length > count) {
      headings.pop()?.parentElement?.remove();
      for (const { cells } of lines) cells.pop()?.remove();
    }
    while (headings.length < count) {
      const column = headings.length;
      const heading = button("", () => on.onCompare(column));
      headings.push(heading);
      head.append(html("th", { scope: "col", class: "sirt-theirs" }, heading));
      for (const { row, cells } of lines) {
        const props = { class: "sirt-theirs", on: { click: () => on.onCompare(column) } };
        cells.push(row.appendChild(html("td", props)));
      }
    }
  }

  return {
    element,
    setAnswers(sheet: Sheet) {
      answers = sheet.answers;
      for (const { item, options, shown } of lines) {
        const [now, own] = [answers[item], sheet.own[item]];
        if (shown.answer === `${now} ${own}`) continue;
        shown.answer = `${now} ${own}`;
        for (const [place, option] of options.entries()) {
          assign(option, {
            "aria-checked": place === now,
            "data-was": place === own && own !== now,
          });
        }
      }
      enterAt(entry);
    },
    setCase({ points, nearest }: Case) {
      const people = nearest?.people ?? [];
      setColumns(people.length);
      for (const [column, { outcome: y, label, distance }] of people.entries()) {
        const [heading, rank] = [headings[column], (nearest?.first ?? 0) + column + 1];
        const about = `Neighbor ${rank}: person ${label}, ${outcome.labels[y]}, distance ${fixed(distance, 3)}`;
        if (!heading) continue;
        assign(heading, { title: about, "aria-label": about });
        refill(heading, swatch(classColor(y), y ? "dot" : "ring"), div("", rank));
      }
      // In steps, so that one changed answer seldom redraws every bar.
      const reach = 2 ** (Math.ceil(2 * Math.log2(Math.max(0.01, ...points.map(Math.abs)))) / 2);
      const deepest = Math.max(1e-9, ...people.flatMap(({ parts }) => parts));
      for (const { question, item, points: cell, cells, shown } of lines) {
        const value = points[item] ?? 0;
        if (shown.points !== `${value} ${reach}`) {
          shown.points = `${value} ${reach}`;
          const piece = { to: value, color: classColor(Number(value > 0)) };
          fill(cell, signed(value, reach < 0.1 ? 3 : 2), bar([-reach, reach], [piece]));
        }
        for (const [column, cell] of cells.entries()) {
          const place = people[column]?.answers[item] ?? MISSING;
          const part = people[column]?.parts[item] ?? 0;
          const title = `${answerLabel(question, place)}: adds ${fixed(part, 3)} to the distance`;
          if (cell.title !== title) refill(assign(cell, { title }), code(question, place));
          cell.style.background = part ? mix(ACCENT, 0.1 + (0.35 * part) / deepest) : "";
        }
      }
    },
    setCompared(column: number) {
      for (const [at, heading] of headings.entries())
        assign(heading, { "aria-pressed": at === column });
    },
    setSearch(query: string) {
      for (const { question, row } of lines)
        row.hidden = !matches(query, question.name, question.text);
      const first = lines.find(({ row }) => !row.hidden);
      empty.hidden = first !== undefined;
      if (entry?.row.hidden !== false) enterAt(first);
    },
    setFocus(name: ItemName | undefined) {
      for (const { question, row } of lines)
        assign(row, { "aria-current": question.name === name });
      const line = lines.find(({ question, row }) => question.name === name && !row.hidden);
      if (!line) return;
      enterAt(line);
      reveal(element, line.row, head);
    },
  };
}
