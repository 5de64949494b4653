/** The table of all series. Only one page of it is in the document, except in print. The address holds its view. */
import { addressOf, inAddress, putInAddress, seriesInAddress } from "./address.js";
import { Choice, arrange, button, el, link, refill, searchBox, watchPointer } from "./dom.js";
import { timesNote, withCommas } from "./format.js";
import { readingsFor } from "./readings.js";
import { FILTERS, USUAL_ORDER, orderIn, orderText, sortedRows } from "./series_order.js";
import { alertBadges, badge, stateOfRow, toneOfRow } from "./state.js";
import { useClock, watchZone } from "./zones.js";

/** @typedef {import("./readings.js").Reading} Reading */

const PAGE = 100;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The clock that most rows have. @param {Row[]} rows @returns {Clock} */
function usualClock(rows) {
  /** @type {Map<string | undefined, number>} */
  const counts = new Map();
  for (const { zone } of rows) counts.set(zone, (counts.get(zone) ?? 0) + 1);
  const [zone] = [...counts].sort((first, second) => second[1] - first[1])[0] ?? [];
  /** @param {"dated" | "made_up"} name */
  const all = (name) => rows.length > 0 && rows.every((row) => row[name]);
  return { zone, dated: all("dated"), made_up: all("made_up") };
}

export class SeriesTable {
  #search = searchBox("search", "Search series", (search) => this.#change({ search }, "replace"));
  #filter = new Choice(() => this.#change({ filter: this.#filter.chosen }));
  #head = el("tr");
  #body = el("tbody");
  #count = el("span", "note");
  #previous = button("Previous", () => this.#turn(-1));
  #next = button("Next", () => this.#turn(1));
  element = el(
    "section",
    "card series-table",
    el("div", "toolbar", this.#search, this.#filter.element),
    el("div", "scroller blocks", el("table", "", el("thead", "", this.#head), this.#body)),
    el("div", "toolbar", this.#count, el("div", "choice", this.#previous, this.#next)),
  );
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {string[] | undefined} In order; made again when series come or go. */
  #names;
  /** @type {Map<string, HTMLTableRowElement>} */
  #lines = new Map();
  /** @type {Map<string, HTMLTableCellElement>} */
  #headings = new Map();
  /** @type {Context} */
  #context = { glossary: {} };
  #order = USUAL_ORDER;
  #page = 1;
  #isPointedAt = watchPointer(this.#body);
  #hasPage;

  /** @param {(series: string) => boolean} hasPage */
  constructor(hasPage) {
    this.#hasPage = hasPage;
    this.element.dataset.place = "Series";
    this.element.tabIndex = -1;
    for (const event of ["hashchange", "afterprint"]) addEventListener(event, () => this.#draw("view"));
    addEventListener("beforeprint", () => this.#draw("print"));
    watchZone(() => this.#draw("update"));
  }

  /** @param {Row[]} rows @param {string[]} gone */
  take(rows, gone) {
    if (gone.length > 0 || rows.some((row) => !this.#rows.has(row.series))) this.#names = undefined;
    for (const name of gone) this.#rows.delete(name);
    for (const row of rows) this.#rows.set(row.series, row);
  }

  get names() {
    this.#names ??= [...this.#rows.keys()].sort(byName);
    return this.#names;
  }

  /** @param {string} series */
  find(series) {
    return this.#rows.get(series);
  }

  /** @param {Context} context */
  draw(context) {
    this.#context = context;
    this.#draw("update");
  }

  /** @param {"update" | "view" | "print"} occasion new numbers, a view that the reader chose, or paper */
  #draw(occasion) {
    if (seriesInAddress() !== null) return;
    const all = this.names.flatMap((name) => this.#rows.get(name) ?? []);
    useClock(usualClock(all));
    const readings = readingsFor(all);
    const columns = [{ name: "series", title: "Series" }, { name: "state", title: "State" }, ...readings];
    this.#order = orderIn(inAddress("sort"), columns);
    arrange(
      this.#head,
      columns.map((column) => this.#heading(column)),
    );

    const shown = sortedRows(this.#filtered(all), this.#order, readings);
    const size = occasion === "print" ? Math.max(1, shown.length) : PAGE;
    const pages = Math.max(1, Math.ceil(shown.length / size));
    this.#page = Math.min(Math.max(1, Number.parseInt(inAddress("page")) || 1), pages);
    const first = (this.#page - 1) * size;
    const page = shown.slice(first, first + size);
    const rows = occasion === "update" ? this.#steadied(page) : page;
    this.#lines = new Map(rows.map((row) => [row.series, this.#line(row, readings)]));
    arrange(this.#body, [...this.#lines.values()]);

    const none = all.length > 0 ? "No series matches." : "No series has had an estimate yet.";
    const range = pages > 1 ? `${withCommas(first + 1)} to ${withCommas(first + page.length)} of ` : "";
    const ranking = this.#order.name === "z" ? ", by the size of z" : "";
    const hasBrackets = rows.some(({ mark, z, window_z }) => window_z && !z && mark?.z === undefined);
    const brackets = hasBrackets ? " A z in brackets is window_z, from the window's plain mean." : "";
    const count = `${range}${withCommas(shown.length)} series${ranking}. Under each estimate is its 95% interval.${brackets}`;
    refill(this.#count, shown.length > 0 ? `${count} ${timesNote()}` : none);
    this.#previous.disabled = this.#page === 1;
    this.#next.disabled = this.#page === pages;
    this.#previous.hidden = this.#next.hidden = pages === 1;
  }

  /** Sets the controls by the address, and gives what passes them. @param {Row[]} rows */
  #filtered(rows) {
    const search = inAddress("search");
    if (this.#search.value !== search) this.#search.value = search;
    const wanted = search.trim().toLowerCase();
    const found = rows
      .filter(({ series }) => series.toLowerCase().includes(wanted))
      .map((row) => ({ row, tone: toneOfRow(row, this.#context) }));
    /** @param {string} filter */
    const passing = (filter) => found.filter((entry) => FILTERS.get(filter)?.passes(entry));
    const filters = [...FILTERS.keys()].filter((filter) => filter !== "stale" || this.#context.now !== undefined);
    this.#filter.chosen = inAddress("filter");
    this.#filter.offer(filters, (filter) => `${FILTERS.get(filter)?.title} ${withCommas(passing(filter).length)}`);
    return passing(this.#filter.chosen);
  }

  /** Lines keep their places under a pointer, and the one with the focus stays on the page. @param {Row[]} page */
  #steadied(page) {
    if (this.#isPointedAt()) return [...this.#lines.keys()].flatMap((name) => this.#rows.get(name) ?? []);
    const [name] = [...this.#lines].find(([, line]) => line.contains(document.activeElement)) ?? [];
    const focused = name === undefined ? undefined : this.#rows.get(name);
    return focused && !page.includes(focused) ? [...page, focused] : page;
  }

  /** @param {{name: string, title: string}} column */
  #heading({ name, title }) {
    const sort = () => {
      const usual = name === USUAL_ORDER.name ? USUAL_ORDER.sign : 1;
      this.#change({ sort: orderText({ name, sign: name === this.#order.name ? -this.#order.sign : usual }) });
    };
    const heading = this.#headings.get(name) ?? el("th", name, button(title, sort));
    this.#headings.set(name, heading);
    if (name !== this.#order.name) heading.removeAttribute("aria-sort");
    else heading.setAttribute("aria-sort", this.#order.sign > 0 ? "ascending" : "descending");
    return heading;
  }

  /** @param {Row} row @param {Reading[]} readings */
  #line(row, readings) {
    const state = stateOfRow(row, this.#context);
    const cells = [
      el("td", "series", this.#hasPage(row.series) ? link(addressOf(row.series), row.series) : row.series),
      el("td", "state", badge(state), ...alertBadges(row), el("div", "note", state.why)),
      ...readings.map(({ name, title, text }) => {
        const { value, note } = text(row, this.#context);
        const cell = el("td", name, el("div", "value", value), el("div", "note", note));
        cell.dataset.title = title;
        return cell;
      }),
    ];
    const line = this.#lines.get(row.series) ?? el("tr");
    line.className = toneOfRow(row, this.#context);
    const former = [...line.children];
    cells.forEach((cell, i) => {
      if (!former[i]) line.append(cell);
      else if (!former[i].isEqualNode(cell)) former[i].replaceWith(cell);
    });
    for (const extra of former.slice(cells.length)) extra.remove();
    return line;
  }

  /** A new view begins at its first page. @param {Record<string, string>} changes @param {"push" | "replace"} [how] */
  #change(changes, how) {
    putInAddress({ page: "", ...changes }, how);
    this.#draw("view");
  }

  /** @param {number} pages */
  #turn(pages) {
    const page = this.#page + pages;
    this.#change({ page: page > 1 ? String(page) : "" });
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }
}
