import "./theme.css";

/** How JupyterLab and Voila, marimo, VS Code and Colab say that they are dark. */
const DARK = '[data-jp-theme-light="false"], .dark, .vscode-dark, [theme="dark"]';

/** Keeps `root` light or dark with the page. CSS alone can't see out of a shadow root. */
export function followTheme(root: HTMLElement, signal: AbortSignal): void {
  const update = () => {
    root.dataset.theme = document.body.closest(DARK) ? "dark" : "light";
  };
  const observer = new MutationObserver(update);
  observer.observe(document.documentElement, { attributes: true });
  observer.observe(document.body, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  update();
}
