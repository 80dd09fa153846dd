import { fill } from "../kit/dom";
import { button } from "./button";

/** Copies what `source` holds, and says in `status` how that went. */
export function copyButton(source: HTMLTextAreaElement, status: HTMLElement): HTMLButtonElement {
  return button("Copy", async () => {
    source.select();
    try {
      await navigator.clipboard.writeText(source.value);
      fill(status, "Copied.");
    } catch {
      fill(status, "The text is selected: press Ctrl+C or ⌘C to copy it.");
    }
  });
}
