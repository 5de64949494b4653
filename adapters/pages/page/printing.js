/** Lays the page out for paper while it is printed. print.css holds that layout. */
import { fitFigures } from "./figure.js";

const root = document.documentElement;

/**
 * A browser runs no script once it has laid out the sheets. So the page takes their width beforehand, and its charts
 * are drawn again at that width, in the light theme.
 * @param {() => void} redraw
 */
export function layOutForPaper(redraw) {
  let theme = root.dataset.theme;
  /** @param {boolean} printing */
  const change = (printing) => {
    if (printing === root.classList.contains("printing")) return;
    if (printing) theme = root.dataset.theme;
    root.dataset.theme = printing ? "light" : theme;
    root.classList.toggle("printing", printing);
    redraw();
    fitFigures();
  };
  addEventListener("beforeprint", () => change(true));
  addEventListener("afterprint", () => change(false));
}
