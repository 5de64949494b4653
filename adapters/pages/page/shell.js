/** What the dashboard and the report share: the bar, the theme, and the address of a series. */
import { arrange, button, el, link } from "./dom.js";

const THEME_KEY = "tickfit.theme";

/** @param {string} series */
export const addressOf = (series) => `#${new URLSearchParams({ series })}`;

/** Null on the overview. */
export const seriesInAddress = () => new URLSearchParams(location.hash.slice(1)).get("series");

/** Gives the theme that the user chose, if any, after keeping a new one. @param {string} [theme] */
function chosenTheme(theme) {
  try {
    if (theme) localStorage.setItem(THEME_KEY, theme);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return theme; // A browser may deny storage, as to a report that came by mail.
  }
}

/**
 * Puts up the page, and shows one of its two views by the address.
 * @param {object} page
 * @param {string} page.title
 * @param {HTMLElement} page.status for the bar
 * @param {HTMLElement} [page.banner]
 * @param {HTMLElement} page.overview
 * @param {HTMLElement} page.series
 * @param {() => void} page.onNavigate
 * @param {() => void} page.redraw for when the colours or the width have changed
 */
export function startShell({ title, status, banner, overview, series, onNavigate, redraw }) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string} [chosen] */
  const setTheme = (chosen) => {
    root.dataset.theme = chosenTheme(chosen) ?? (system.matches ? "dark" : "light");
    toggle.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
    redraw();
  };
  const toggle = button("", () => setTheme(root.dataset.theme === "dark" ? "light" : "dark"), "theme");
  system.addEventListener("change", () => setTheme());
  setTheme();

  const main = el("main");
  const bar = el("header", "", el("span", "brand", link("#", "tickfit")), el("span", "subject", title), status, toggle);
  document.body.append(el("div", "top", bar, banner), main);
  const navigate = () => {
    const name = seriesInAddress();
    document.title = `${name ?? title} · tickfit`;
    arrange(main, [name === null ? overview : series]);
    scrollTo(0, 0);
    onNavigate();
  };
  addEventListener("hashchange", navigate);
  navigate();

  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
}
