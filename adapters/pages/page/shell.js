/** What the dashboard and the report share: the bar, the theme, the zone, and the address of a series. */
import { arrange, button, el, link } from "./dom.js";
import { chooseZone, clockOfPage, zoneFor } from "./zones.js";

const THEME_KEY = "tickfit.theme";
const ZONE_KEY = "tickfit.zone";

/** @param {string} series */
export const addressOf = (series) => `#${new URLSearchParams({ series })}`;

/** Null on the overview. */
export const seriesInAddress = () => new URLSearchParams(location.hash.slice(1)).get("series");

/** Gives what the user chose, if anything, after keeping a new choice. @param {string} key @param {string} [chosen] */
function preference(key, chosen) {
  try {
    if (chosen) localStorage.setItem(key, chosen);
    return localStorage.getItem(key);
  } catch {
    return chosen; // A browser may deny storage, as to a report that came by mail.
  }
}

/** @param {() => void} redraw */
function zoneSwitch(redraw) {
  /** @type {import("./zones.js").ZoneChoice[]} */
  const choices = ["market", "reader", "utc"];
  const options = choices.map((value) => Object.assign(el("option"), { value }));
  const select = Object.assign(el("select", "zone", ...options), { name: "zone", ariaLabel: "Time zone" });
  const label = () => {
    const [market, reader] = choices.map((each) => zoneFor(clockOfPage(), each).name);
    options[0].text = `Market: ${market}`;
    options[1].text = `Mine: ${reader}`;
    options[2].text = "UTC";
    select.hidden = Boolean(clockOfPage().made_up);
  };
  const choose = () => chooseZone(choices[select.selectedIndex]);
  select.value = choices.find((each) => each === preference(ZONE_KEY)) ?? choices[0];
  select.addEventListener("change", () => {
    preference(ZONE_KEY, select.value);
    choose();
    redraw();
  });
  addEventListener("clockchange", label);
  label();
  choose();
  return select;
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
 * @param {() => void} page.redraw for when the colours, the width or the zone have changed
 */
export function startShell({ title, status, banner, overview, series, onNavigate, redraw }) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string} [chosen] */
  const setTheme = (chosen) => {
    root.dataset.theme = preference(THEME_KEY, chosen) ?? (system.matches ? "dark" : "light");
    toggle.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
    redraw();
  };
  const toggle = button("", () => setTheme(root.dataset.theme === "dark" ? "light" : "dark"), "theme");
  system.addEventListener("change", () => setTheme());
  setTheme();

  const main = el("main");
  const bar = el("header", "", el("span", "brand", link("#", "tickfit")), el("span", "subject", title), status);
  bar.append(zoneSwitch(redraw), toggle);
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
