/** What the dashboard and the report share: the bar, the theme, the zone, and the way between views. */
import { addressOf, noteAddress, seriesInAddress } from "./address.js";
import { arrange, button, el, link } from "./dom.js";
import { layOutForPaper } from "./printing.js";
import { chooseZone, clockOfPage, zoneFor } from "./zones.js";

const THEME_KEY = "tickfit.theme";
const ZONE_KEY = "tickfit.zone";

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
    const [market, reader] = choices.map((each) =>
      zoneFor(clockOfPage(), each).name.replace(/.*\//, "").replaceAll("_", " "),
    );
    options[0].text = `${market} (market)`;
    options[1].text = `${reader} (mine)`;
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

/** On a narrow screen, these lead to the overview's parts, which lie far apart. @param {HTMLElement} overview */
function shortcuts(overview) {
  const places = /** @type {HTMLElement[]} */ ([...overview.querySelectorAll("[data-place]")]);
  const buttons = places.map((place) =>
    button(place.dataset.place ?? "", () => {
      place.tabIndex = -1;
      place.focus({ preventScroll: true });
      place.scrollIntoView();
    }),
  );
  return el("nav", "choice shortcuts", ...buttons);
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
  const ways = shortcuts(overview);
  const top = el("div", "top", bar, ways, banner);
  document.body.append(top, main);
  new ResizeObserver(() => root.style.setProperty("--top", `${top.offsetHeight}px`)).observe(top);

  /** @type {string | null | undefined} */
  let shown;
  let overviewScroll = 0;
  const navigate = () => {
    const [before, name] = [shown, seriesInAddress()];
    shown = name;
    noteAddress();
    if (name === before) return;
    if (before === null) overviewScroll = scrollY;
    document.title = `${name ?? title} · tickfit`;
    ways.hidden = name !== null;
    arrange(main, [name === null ? overview : series]);
    onNavigate();
    scrollTo(0, name === null ? overviewScroll : 0);
    // The keyboard goes on from the line by which it left.
    const links = before ? [...main.querySelectorAll("a")] : [];
    links.find(({ hash }) => hash === addressOf(before ?? ""))?.focus({ preventScroll: true });
  };
  addEventListener("hashchange", navigate);
  navigate();
  layOutForPaper(redraw);

  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
}
