/** The tab that gives Q as text, to copy or download. */

import { button } from "../../controls/button";
import { copyButton } from "../../controls/copy";
import { segmented } from "../../controls/segmented";
import { div, fill, html } from "../../kit/dom";
import { watchTab } from "./parts";
import type { Contents, Editor, Format } from "./state";

const FORMATS: Record<Format, { label: string; file: string; about: string }> = {
  csv: { label: "CSV", file: "q-matrix.csv", about: "In Python, editor.q is this as a DataFrame." },
  lavaan: { label: "lavaan", file: "q-matrix-lavaan.R", about: "An R script that fits this Q." },
  mirt: { label: "mirt", file: "q-matrix-mirt.R", about: "An R script that fits this Q." },
  python: {
    label: "Python",
    file: "q-matrix-edits.py",
    about: "Paste this into a cell, and your edits survive a restart.",
  },
};

function download(name: string, text: string): void {
  // Excel reads UTF-8 only after a byte order mark.
  const mark = name.endsWith(".csv") && /\P{ASCII}/u.test(text) ? "\ufeff" : "";
  const href = URL.createObjectURL(new Blob([mark, text], { type: "text/plain" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function exportTab(view: Editor, panel: HTMLElement): void {
  let texts: Contents["export"] | undefined;
  const chosen = () => view.get("export_format");
  const choices = Object.entries(FORMATS).map(([value, { label }]) => ({
    value: value as Format,
    label,
  }));
  const format = segmented("Format", choices, (export_format) => view.set({ export_format }));
  const text = html("textarea", {
    class: "sirt-input",
    readonly: true,
    wrap: "off",
    rows: 14,
    "aria-label": "Exported text",
  });
  const about = html("div", { class: "sirt-note", role: "status" });
  const copy = copyButton(text, about);
  const save = button("Download", () => download(FORMATS[chosen()].file, texts?.[chosen()] ?? ""));
  const result = div("sirt-stack", text, div("sirt-toolbar", copy, save, about));
  panel.append(div("sirt-stack", format.element, result));

  const draw = () => {
    format.set(chosen());
    text.value = texts?.[chosen()] ?? "";
    copy.disabled = save.disabled = !text.value;
    fill(about, texts && !text.value ? "Mark a cell first." : FORMATS[chosen()].about);
  };
  watchTab(view, "export", result, (sent) => {
    texts = sent;
    draw();
  });
  view.watch(["export_format"], draw);
}
