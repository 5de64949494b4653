import { overviewLink } from "./address.js";
import { ChangeList } from "./changes.js";
import { curveFigures } from "./curve_plots.js";
import { Choice, button, card, el, refill, tile } from "./dom.js";
import { Figures } from "./figure.js";
import { NONE, counted, sentence, zonedText } from "./format.js";
import { readingsFor } from "./readings.js";
import { riskFigures } from "./risk_plots.js";
import { aboutFit, aboutSeries, absences, betaReading, whyNoHistory, whyNoReading } from "./series_facts.js";
import { ratioFigures } from "./spread_plots.js";
import { alertBadges, badge, caveats, stateOf, stateOfRow } from "./state.js";
import { historyFigure, historySpan, pathFigure, samplesFigure } from "./time_plots.js";
import { useClock } from "./zones.js";

/** @type {Record<string, number>} */
const RANGES = { "Whole window": Number.POSITIVE_INFINITY, "Last 300": 300 };
const USUAL_PARAMETERS = 6;

/** The parameters behind each tile, by the name of its reading. @type {Record<string, string[]>} */
const SOURCES = { "half-life": ["half_life"], z: ["z"], volatility: ["annual", "realized_vol"], beta: ["beta"] };

/** A tile with no number says why. @param {SeriesPage} page @param {Context} context */
function tilesOf(page, context) {
  const row = { ...page.row, window_z: undefined }; // It stands in for z only to rank the series.
  const own = readingsFor([row]).map(({ name, title, text }) => ({ name, title, ...text(row, context) }));
  // A group has no one level, and so no distance from a mean or volatility.
  const readings =
    page.about.kind === "group" ? own.filter(({ name, value }) => value !== NONE || name === "half-life") : own;
  return [...readings, ...betaReading(page)].map(({ name, title, value = NONE, note }) =>
    tile(title, value, value === NONE && name in SOURCES ? whyNoReading(page, SOURCES[name]) : note),
  );
}

/** The page of one series. */
export class SeriesView {
  #head = el("div", "series-head");
  #tiles = el("div", "tiles");
  #range = new Choice(() => this.draw());
  #samples = new Figures("tall");
  #ratios = new Figures("curves");
  #risk = new Figures("curves");
  #curves = new Figures("curves");
  #fit = new Choice(() => this.draw());
  #fitState = el("div", "fit-state");
  #histories = new Figures("histories");
  #more = button("", () => {
    this.#everyParameter = !this.#everyParameter;
    this.draw();
  });
  #curvesTitle = el("h2", "section-title", "Densities and curves");
  #changes = new ChangeList();
  #body = el(
    "div",
    "stack",
    this.#tiles,
    el("div", "with-range", this.#samples.element, this.#range.element),
    this.#ratios.element,
    this.#risk.element,
    el("div", "toolbar section-title", el("h2", "", "Why did it move?"), this.#fit.element),
    this.#fitState,
    el(
      "div",
      "with-side",
      el("div", "stack", this.#histories.element, this.#more),
      el("div", "changes", card("What changed", this.#changes.element)),
    ),
    this.#curvesTitle,
    this.#curves.element,
  );
  element = el("div", "stack", el("nav", "", overviewLink("← All series")), this.#head, this.#body);
  /** @type {{page: SeriesPage, context: Context} | undefined} */
  #shown;
  #everyParameter = false;

  /** Shows only words, in place of a page. @param {string} series @param {string} message */
  say(series, message) {
    this.#shown = undefined;
    this.#body.hidden = true;
    refill(this.#head, el("h1", "", series), el("p", "note", message));
  }

  /** @param {SeriesPage} page @param {Context} context */
  show(page, context) {
    this.#shown = { page, context };
    this.#body.hidden = false;
    this.draw();
  }

  draw() {
    if (!this.#shown || !this.element.isConnected) return;
    const { page, context } = this.#shown;
    const { row } = page;
    useClock(row);
    const state = stateOfRow(row, context);
    const note = el("p", "note", `As of ${zonedText(row.as_of)}.`, state.why && ` ${state.why}.`);
    refill(this.#head, el("h1", "", row.series), badge(state), ...alertBadges(row), note, ...aboutSeries(page));
    refill(this.#tiles, ...tilesOf(page, context));

    this.#range.offer(Object.keys(RANGES));
    this.#range.element.hidden = page.outline === true;
    this.#samples.show(page.outline ? [] : [samplesFigure(page, RANGES[this.#range.chosen])]);
    this.#ratios.show(ratioFigures(page));
    this.#risk.show(page.outline ? [] : riskFigures(page));

    this.#fit.offer([...new Set([row.fit, ...page.fits.map(({ name }) => name)])]);
    const fit = page.fits.find(({ name }) => name === this.#fit.chosen) ?? page.fits[0];
    this.#drawHistories(page, fit, { ...context.glossary, ...fit.glossary });
    const curves = page.outline ? [] : curveFigures(page, fit);
    this.#curvesTitle.hidden = curves.length === 0;
    this.#curves.show(curves);
  }

  /** @param {SeriesPage} page @param {Fit} fit @param {Glossary} glossary */
  #drawHistories(page, fit, glossary) {
    const state = stateOf(fit.estimate, glossary);
    const span = historySpan(page);
    const words = [sentence(fit.summary), state.why, whyNoHistory(page) ?? `History from ${span}`]
      .filter(Boolean)
      .join(". ");
    refill(
      this.#fitState,
      el("p", "note", badge(state), `${words}.`),
      ...aboutFit(fit),
      caveats(fit.estimate, glossary),
      absences(fit),
    );

    const known = fit.parameters.filter(({ history }) => history.value);
    const headline = fit.headline.flatMap((name) => known.filter((parameter) => parameter.name === name));
    const ordered = [...new Set([...headline, ...known])];
    const shown = this.#everyParameter
      ? ordered
      : ordered.slice(0, Math.max(headline.length + (headline.length % 2), USUAL_PARAMETERS));
    this.#more.hidden = !this.#everyParameter && shown.length === ordered.length;
    refill(
      this.#more,
      this.#everyParameter ? "Show fewer" : `Show ${counted(ordered.length - shown.length, "more parameter")}`,
    );
    const histories = shown.map((parameter) => historyFigure(page, fit, parameter));
    const none = { title: "Parameters", wide: true, note: "No solve on record has given a value to draw." };
    this.#histories.show([...pathFigure(page), ...(histories.length > 0 ? histories : [none])]);
    this.#changes.show(page, fit, shown, glossary);
  }
}
