import { button } from "../../controls/button";
import { tabs } from "../../controls/segmented";
import { OPEN_Q_MATRIX } from "../../findings/card";
import { assign, div, fill, html, span } from "../../kit/dom";
import { focusOf } from "../../kit/selection";
import { defineWidget, type View } from "../../kit/widget";
import { codePanel } from "./code";
import { overviewPanel } from "./overview";
import type { State, Tab, ViewName } from "./state";
import "./style.css";

export default defineWidget<State>("workbench", "Questionnaire workbench", (view) => {
  const views = view.get("_tabs");
  const choices = [
    {
      value: "overview" as Tab,
      label: "Overview",
      build: (panel: HTMLElement) => overviewPanel(view, panel),
    },
    ...views.map(({ name, label }) => ({
      value: name,
      label,
      build: (panel: HTMLElement) => childPanel(view, name, panel),
    })),
  ];
  if (view.hasPython) {
    choices.push({ value: "code", label: "Code", build: (panel) => codePanel(view, panel) });
  }
  const strip = tabs<Tab>("Views", choices, (tab) => view.set({ tab }));
  view.body.append(assign(strip.element, { class: "sirt-stack sirt-bench" }), selectionLine(view));

  if (views.some(({ name }) => name === "q_matrix")) {
    view.body.setAttribute(`data-${OPEN_Q_MATRIX}`, "");
    view.body.addEventListener(OPEN_Q_MATRIX, () => view.set({ tab: "q_matrix" }));
  }

  view.watch(["_about"], () => {
    const { size, outcome } = view.get("_about");
    const named = outcome && outcome.toLowerCase() !== "outcome";
    view.setTitle(
      span("sirt-bench-title", named ? outcome : "Questionnaire workbench"),
      " ",
      span("sirt-note sirt-bench-size", named && "Predicted from ", size),
    );
  });

  view.watch(["tab"], () => {
    // A button that leads to another tab is about to be hidden, and would take the focus with it.
    const inPanel = strip.element.querySelector(":scope > [role=tabpanel]:focus-within");
    strip.set(view.get("tab"));
    if (inPanel?.hasAttribute("hidden")) {
      strip.element.querySelector<HTMLElement>("[role=tab][aria-selected=true]")?.focus();
    }
  });
});

/** Only the open view is on the page, so each opens at the question in focus. */
function childPanel(view: View<State>, name: ViewName, panel: HTMLElement) {
  const holder = div("");
  const waiting = div("sirt-note sirt-bench-waiting");
  let shown: AbortController | undefined;
  panel.append(holder, waiting);
  view.watch(["tab", `_${name}`, "error"], () => {
    const reference = view.get("tab") === name && view.get(`_${name}`);
    const coming = view.hasPython && !view.get("error");
    fill(waiting, coming ? "Opening…" : "This view could not be made for these data.");
    if (reference && !shown) {
      shown = new AbortController();
      view.showChild(reference, holder, shown.signal).catch((error) => {
        fill(waiting, `This view could not be opened. ${error}`);
      });
    } else if (!reference) {
      shown?.abort();
      shown = undefined;
    }
  });
}

function selectionLine(view: View<State>) {
  const words = html("span", { class: "sirt-two-lines", role: "status" });
  const clear = button("Clear", () => view.set({ selection: [] }), {
    "aria-label": "Clear the selection in all views",
  });
  view.watch(["selection"], () => {
    const selection = view.get("selection");
    const focus = view.get("_about").questions.find(({ name }) => name === focusOf(selection));
    const others = selection.length > 1 && ` and ${selection.length - 1} more`;
    const hint = "Click a question in any view, and it follows you into the others.";
    fill(words, focus ? ["Selected: ", html("b", {}, focus.text), others] : hint);
    clear.hidden = !focus;
  });
  return div("sirt-note sirt-bench-selection", words, clear);
}
