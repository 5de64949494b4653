/** The table of all series. Only one page of it is ever in the document. */
import { Choice, arrange, button, el, link, refill } from "./dom.js";
import { withCommas } from "./format.js";
import { readingsFor } from "./readings.js";
import { addressOf } from "./shell.js";
import { alertBadges, badge, otherAlerts, stateOfRow } from "./state.js";

const PAGE = 100;
const TONES = ["reverting", "plain", "warming", "unanswered", "stale"];
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @type {Record<string, (row: Row, tone: string) => boolean>} */
const FILTERS = {
  All: () => true,
  Reverting: (_, tone) => tone === "reverting",
  Alerting: (row) => otherAlerts(row).length > 0,
  Stale: (_, tone) => tone === "stale",
  "No answer": (_, tone) => tone === "warming" || tone === "unanswered",
};

export class SeriesTable {
  #search = el("input");
  #filter = new Choice(() => this.#turnTo(0));
  #head = el("tr");
  #body = el("tbody");
  #count = el("span", "note");
  #previous = button("Previous", () => this.#turnTo(this.#first - PAGE));
  #next = button("Next", () => this.#turnTo(this.#first + PAGE));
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
  /** @type {Context} */
  #context = { glossary: {} };
  #order = { name: "series", sign: 1 };
  #first = 0;
  #hasPage;

  /** @param {(series: string) => boolean} hasPage */
  constructor(hasPage) {
    this.#hasPage = hasPage;
    Object.assign(this.#search, {
      type: "search",
      name: "search",
      placeholder: "Search series",
      ariaLabel: "Search series",
    });
    this.#search.addEventListener("input", () => this.#turnTo(0));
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

  /** @param {Context} context */
  draw(context) {
    this.#context = context;
    const all = this.names
      .flatMap((name) => this.#rows.get(name) ?? [])
      .map((row) => ({ row, ...stateOfRow(row, context) }));
    const wanted = this.#search.value.trim().toLowerCase();
    const found = all.filter(({ row }) => row.series.toLowerCase().includes(wanted));
    /** @param {string} filter */
    const passing = (filter) => found.filter(({ row, tone }) => FILTERS[filter](row, tone));
    const filters = Object.keys(FILTERS).filter((filter) => filter !== "Stale" || context.now !== undefined);
    this.#filter.offer(filters, (filter) => `${filter} ${withCommas(passing(filter).length)}`);

    const readings = readingsFor(all.map(({ row }) => row));
    const shown = this.#sorted(passing(this.#filter.chosen), readings);
    this.#first = Math.max(0, Math.min(this.#first, Math.floor((shown.length - 1) / PAGE) * PAGE));
    const page = shown.slice(this.#first, this.#first + PAGE);
    const columns = [{ name: "series", title: "Series" }, { name: "state", title: "State" }, ...readings];
    refill(this.#head, ...columns.map((column) => this.#heading(column)));
    this.#lines = new Map(page.map(({ row }) => [row.series, this.#line(row, readings)]));
    arrange(this.#body, [...this.#lines.values()]);

    const none = all.length > 0 ? "No series matches." : "No series has had an estimate yet.";
    const range =
      shown.length <= PAGE
        ? `${withCommas(shown.length)} series`
        : `${withCommas(this.#first + 1)} to ${withCommas(this.#first + page.length)} of ${withCommas(shown.length)} series`;
    refill(this.#count, shown.length > 0 ? `${range}. Under each estimate is its 95% interval.` : none);
    this.#previous.disabled = this.#first === 0;
    this.#next.disabled = this.#first + PAGE >= shown.length;
    this.#previous.hidden = this.#next.hidden = shown.length <= PAGE;
  }

  /**
   * Rows with no such number come last either way.
   * @param {{row: Row, tone: string}[]} entries in order of name
   * @param {import("./readings.js").Reading[]} readings
   */
  #sorted(entries, readings) {
    const { name, sign } = this.#order;
    const reading = readings.find((each) => each.name === name);
    const keyed = entries.map(({ row, tone }, i) => {
      const key = reading ? reading.key(row) : name === "state" ? TONES.indexOf(tone) : i;
      return { row, key: key === undefined ? Number.MAX_VALUE : sign * key };
    });
    return keyed.sort((first, second) => first.key - second.key);
  }

  /** @param {{name: string, title: string}} column */
  #heading({ name, title }) {
    const sort = () => {
      this.#order = { name, sign: this.#order.name === name ? -this.#order.sign : 1 };
      this.#turnTo(0);
      /** @type {HTMLElement | null} */ (this.#head.querySelector(`.${name} button`))?.focus();
    };
    const heading = el("th", name, button(title, sort));
    if (name === this.#order.name) heading.ariaSort = this.#order.sign > 0 ? "ascending" : "descending";
    return heading;
  }

  /** @param {Row} row @param {import("./readings.js").Reading[]} readings */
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
    line.className = state.tone;
    const former = [...line.children];
    cells.forEach((cell, i) => {
      if (!former[i]) line.append(cell);
      else if (!former[i].isEqualNode(cell)) former[i].replaceWith(cell);
    });
    for (const extra of former.slice(cells.length)) extra.remove();
    return line;
  }

  /** @param {number} first */
  #turnTo(first) {
    this.#first = first;
    this.draw(this.#context);
  }
}
