/** The tab that lists the edits. A click on one goes back or forward to it. */

import { div, html, span } from "../../kit/dom";
import { asking, redraw, verdict } from "./parts";
import type { Editor } from "./state";

export function historyTab(view: Editor, panel: HTMLElement): void {
  const list = html("ol", { class: "sirt-q-list sirt-q-steps sirt-scroll" });
  const advice = view.hasPython && div("sirt-note", "Choose a step to go back or forward to it.");
  panel.append(div("sirt-stack", advice, list));
  view.watch(["_design", "_tabs"], () => {
    const [design, sent] = [view.get("_design"), view.get("_tabs")?.history];
    if (!design) return;
    const changes = sent?.revision === design.revision ? sent.content : [];
    const entries = design.steps.map((label, step) => {
      const [change, undone] = [changes[step], step > design.position];
      const words = [span("sirt-note", `${step}. `), label, undone && " (undone)"];
      const control = view.hasPython ? asking(view, words, "go_to", { step }) : span("", words);
      const props = {
        "aria-current": step === design.position ? "step" : undefined,
        "data-undone": undone,
      };
      return html("li", props, control, change && verdict(change));
    });
    redraw(list, entries);
  });
}
