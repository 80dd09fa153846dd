import { button } from "../../controls/button";
import { search } from "../../controls/search";
import { segmented } from "../../controls/segmented";
import { select } from "../../controls/select";
import { div, fill, html, span } from "../../kit/dom";
import { counted } from "../../kit/numbers";
import { focusOf, toggled } from "../../kit/selection";
import { defineWidget } from "../../kit/widget";
import { answerPanel, sentence } from "./answers";
import { columnKeys, columns, MEASURES } from "./columns";
import { list } from "./list";
import { arranged } from "./order";
import type { Measure, Row, Sort, State } from "./state";
import "./style.css";

const TITLE = "Which questions tell the groups apart";
const SORTS = [
  { value: "informativeness", label: "Most informative" },
  { value: "through_trait", label: "Through the trait" },
  { value: "direct", label: "Own part" },
  { value: "questionnaire", label: "As asked" },
] as const;

export default defineWidget<State>("informativeness-ranking", TITLE, (view) => {
  let listed: Row[] = [];
  let pointed: Row | undefined;

  const query = search("Search the questions", (text) => view.set({ search: text }));
  const measure = segmented<Measure>("Measure", MEASURES, (value) => view.set({ measure: value }));
  const sort = select<Sort>("Sort", SORTS, (value) => view.set({ sort: value }));
  const count = html("span", { class: "sirt-note", role: "status" });
  const clear = button("Clear selection", () => view.set({ selection: [] }));
  const keys = div("");
  const details = html("div", {
    class: "sirt-details sirt-card",
    role: "group",
    "aria-label": "Each group’s answers",
    tabindex: 0,
  });
  const items = list("Questions", {
    onToggle: ({ name }) => view.set({ selection: toggled(view.get("selection"), name) }),
    onPoint(row) {
      if (row === pointed) return;
      pointed = row;
      showDetails();
    },
  });
  view.body.append(
    div("sirt-toolbar", query.element, measure.element, sort.element),
    div(
      "sirt-ranking",
      div("sirt-stack", items.element, keys, div("sirt-toolbar sirt-count", count, clear)),
      details,
    ),
  );

  function showDetails() {
    const focus = focusOf(view.get("selection"));
    const row = pointed ?? view.get("_rows").find(({ name }) => name === focus) ?? listed[0];
    const outcome = view.get("_outcome");
    fill(details, row && answerPanel(row, outcome));
    view.setCaption(row && sentence(row, outcome));
  }

  function showSelection() {
    const selection = view.get("selection");
    const total = counted(view.get("_rows").length, "question");
    const matching = listed.length < view.get("_rows").length && `${listed.length} of `;
    const chosen = selection.length ? `${selection.length} selected` : "click one to select it";
    fill(count, matching, total, "; ", chosen);
    clear.disabled = selection.length === 0;
    items.setSelection(selection);
    showDetails();
  }

  view.watch(["_rows", "_outcome", "measure", "sort", "search"], () => {
    const [rows, outcome, measured] = [
      view.get("_rows"),
      view.get("_outcome"),
      view.get("measure"),
    ];
    const named = outcome.text.toLowerCase() !== "outcome";
    view.setTitle(TITLE, " ", named && span("sirt-outcome", `Outcome: ${outcome.text}`));
    query.set(view.get("search"));
    measure.set(measured);
    sort.set(view.get("sort"));
    pointed = undefined;
    listed = arranged(rows, measured, view.get("sort"), view.get("search"));
    items.setRows(listed, columns(rows, measured, outcome));
    items.element.scrollTop = 0;
    fill(keys, columnKeys(rows, measured, outcome));
    showSelection();
  });

  view.watch(["selection"], () => {
    showSelection();
    if (!pointed) items.reveal(focusOf(view.get("selection")));
  });
});
