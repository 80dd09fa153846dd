import "./style.css";
import { legend } from "../../charts/legend";
import { matrix } from "../../charts/matrix";
import { button } from "../../controls/button";
import { div, fill, html } from "../../kit/dom";
import { fixed, percent } from "../../kit/numbers";
import { ACCENT, MUTED, mix, seriesColor } from "../../kit/palette";
import { defineWidget } from "../../kit/widget";

interface Swept {
  matrix: number[][];
  explained: (number | null)[];
}

interface State {
  swept: string[];
  /** Subset number s holds the variables whose bits are set in s. */
  _lesson: { names: string[]; note: string; impossible: number[] };
  /** By subset. A notebook gets only the one that is on show. */
  _states: Record<number, Swept>;
}

/** By how many of a cell's two variables are swept. */
const COLORS = [mix(MUTED, 0.12), mix(seriesColor(1), 0.32), mix(ACCENT, 0.26)];

function short(value: number): string {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e7)) return value.toExponential(2).replace("-", "−");
  return fixed(value, size ? Math.max(0, 2 - Math.floor(Math.log10(size))) : 0);
}

function equation(names: string[], state: Swept, outcome: number, pivots: number[]) {
  const row = state.matrix[outcome] ?? [];
  const terms = pivots.map((pivot, place) => {
    const value = row[pivot] ?? 0;
    const number = place ? ` ${value < 0 ? "−" : "+"} ${short(Math.abs(value))}` : short(value);
    return pivot ? `${number} × ${names[pivot]}` : number;
  });
  const explained = state.explained[outcome] ?? null;
  const left = `${pivots[0] === 0 ? "Variance" : "Mean square"} left: ${short(row[outcome] ?? 0)}.`;
  const share = explained !== null && pivots.length > 1 && ` Explained: ${percent(explained)}.`;
  return div(
    "sirt-card",
    div("", html("strong", {}, names[outcome]), " ≈ ", terms),
    div("sirt-note", left, share),
  );
}

function caption(names: string[], pivots: number[]): string {
  if (!pivots.length) {
    return "Nothing is swept: each cell is the mean of a product. Click the first diagonal cell to take out the means.";
  }
  if (pivots.length === names.length) {
    return "With every variable swept, the matrix is minus the inverse of the first one. Click a pivot to undo its sweep.";
  }
  if (pivots.join() === "0") {
    return "Sweeping the constant gave the means, in its row, and the covariances. Click another diagonal cell to regress the rest on that variable.";
  }
  const predictors = pivots.flatMap((pivot) => (pivot ? [names[pivot]] : [])).join(", ");
  const origin = pivots[0] === 0 ? "" : ", with no intercept";
  return `Every other variable is now regressed on ${predictors}${origin}. The order of the sweeps makes no difference. Click a pivot again to undo it.`;
}

export default defineWidget<State>("sweep-lab", "From a matrix to a regression", (view) => {
  const { names, note, impossible } = view.get("_lesson");
  const numberOf = (swept: string[]) =>
    swept.reduce((bits, name) => bits | (1 << names.indexOf(name)), 0);
  const grid = matrix("Cross-products. Activate a cell to sweep on its row's variable.");
  const key = div("");
  const equations = div("sirt-stack sirt-result");
  view.body.append(
    div(
      "sirt-toolbar",
      button("Undo all", () => view.set({ swept: [] })),
      div("sirt-note", `The outlined cells are the pivots. ${note}`),
    ),
    div("sirt-sides", div("sirt-stack", grid.element, key), equations),
  );

  grid.element.style.setProperty("--sirt-variables", String(names.length));
  const toggled = (place: number) =>
    names.filter((name, other) => (other === place) !== view.get("swept").includes(name));
  const possible = (place: number) => !impossible.includes(numberOf(toggled(place)));

  view.watch(["swept", "_states"], () => {
    const swept = view.get("swept");
    const state = view.get("_states")[numberOf(swept)];
    if (!state) return;
    const isSwept = names.map((name) => swept.includes(name));
    const pivots = [...names.keys()].filter((place) => isSwept[place]);
    const offer = (place: number) => {
      if (!possible(place)) return `${names[place]} follows from the swept variables: no pivot`;
      return `${isSwept[place] ? "Undo the sweep" : "Sweep"} on ${names[place]}`;
    };

    grid.draw({
      rows: names.map((name) => html("span", { title: name }, name)),
      columns: names.map((name) => html("div", { class: "sirt-two-lines", title: name }, name)),
      cell(row, column) {
        const content = short(state.matrix[row]?.[column] ?? 0);
        const pivot = row === column;
        return {
          content,
          color: COLORS[Number(isSwept[row]) + Number(isSwept[column])],
          props: {
            "data-pivot": pivot && (possible(row) ? "open" : "closed"),
            "aria-selected": pivot ? isSwept[row] : undefined,
            "aria-label": pivot ? `${content}. ${offer(row)}` : undefined,
          },
        };
      },
      tooltip: offer,
      onActivate: (row) => possible(row) && view.set({ swept: toggled(row) }),
    });

    const left = isSwept[0] ? "Covariances that are left" : "Mean products that are left";
    const labels = [left, "Regression coefficients", "Minus the inverse"];
    fill(key, legend(labels.map((label, block) => ({ label, color: COLORS[block] ?? "" }))));
    const outcomes = [...names.keys()].filter((place) => place && !isSwept[place]);
    fill(
      equations,
      pivots.length > 0 && outcomes.map((outcome) => equation(names, state, outcome, pivots)),
    );
    view.setCaption(caption(names, pivots));
  });
});
