import { defineWidget } from "../../kit/widget";
import { showFitted } from "./fitted";
import type { State } from "./state";
import { showToy } from "./toy";
import "./style.css";

export default defineWidget<State>("item-curves", "Item curves", (view) => {
  const fit = view.get("_fit");
  if (fit) showFitted(view, fit);
  else showToy(view);
});
