/** The forecasts of volatility and of returns, against what the window's samples then did. */
import { quantile, sortedNumbers } from "./axes.js";
import { DAY, MINUTE, counted, sentence, timeTitle, withCommas } from "./format.js";

/** A single return says little of volatility, so that is measured over this many. */
const RETURNS_IN_A_MEASURE = 20;
const SHORTEST_NIGHT = 240 * MINUTE;
const [VOLATILITY, RETURNS] = ["Volatility: forecast and realised", "Returns against their forecast"];

/** @returns {Axis} */
const timeAxis = () => ({ title: timeTitle(), time: true });

/** The horizon in steps. One given in trading days is counted off the samples. @param {SeriesPage} page */
function horizonSteps({ about: { horizon }, samples: { time, stride } }) {
  if (horizon?.days === undefined) return horizon?.steps ?? 1;
  const gaps = time.slice(1).map((each, i) => each - time[i]);
  const usual = quantile(sortedNumbers([gaps]), 0.5);
  if (usual > (DAY * 5) / 6) return horizon.days;
  const nights = gaps.flatMap((gap, i) => (gap >= Math.max(SHORTEST_NIGHT, 2 * usual) ? i : []));
  const sessions = nights.slice(1).map((night, i) => night - nights[i]);
  // A market that shuts only for the weekend has several days between two breaks.
  const inADay = Math.min(quantile(sortedNumbers([sessions]), 0.5) ?? Number.POSITIVE_INFINITY, DAY / usual);
  return Math.round(horizon.days * inADay * stride);
}

/** The levels whose differences are the returns that were forecast. @param {SeriesPage} page @param {boolean} relative */
function levelsOf({ transform, samples }, relative) {
  const [values] = samples.values;
  if (transform === "level") return relative ? values.map(Math.log) : values;
  if (transform === "log") return values;
  if (transform !== "return" || samples.stride > 1) return undefined;
  let sum = 0;
  return values.map((value) => {
    sum += value;
    return sum;
  });
}

/**
 * The return over the horizon from each sample, or null. One step across a break is left out, as it may be a halt,
 * which has no forecast. Where samples are thinned, the nearest span is scaled to the horizon.
 * @param {SeriesPage} page
 * @param {number[]} levels
 * @param {number} steps
 * @returns {Column}
 */
function returnsAhead({ samples: { breaks, stride } }, levels, steps) {
  const span = Math.max(1, Math.round(steps / stride));
  const scale = Math.sqrt(steps / (span * stride));
  const afterBreak = new Set(breaks);
  return levels.map((level, i) => {
    const change = scale * (levels[i + span] - level);
    return Number.isFinite(change) && !(span === 1 && afterBreak.has(i + 1)) ? change : null;
  });
}

/** The forecasts that a known return follows, each with the place of its sample. @param {SeriesPage} page @param {Column} returns */
function judgedForecasts({ samples: { time, stride }, forecasts }, returns) {
  let sample = 0;
  return (forecasts?.time ?? []).flatMap((at, place) => {
    while (time[sample] < at) ++sample;
    const follows = time[sample] === at || (stride > 1 && sample > 0);
    return follows && typeof returns[sample] === "number" ? { at, place, sample } : [];
  });
}

/** Null unless there are `count` places. @param {Column} returns @param {number} first @param {number} count */
function rootMeanSquare(returns, first, count) {
  const known = returns.slice(first, first + count).filter((each) => each !== null);
  if (first + count >= returns.length || known.length === 0) return null;
  return Math.sqrt(known.reduce((sum, each) => sum + each * each, 0) / known.length);
}

/** @param {SeriesPage} page @param {Fit} fit @returns {FigureSpec[]} */
function forecastFigures(page, fit) {
  /** @param {string} why */
  const without = (why) => [{ title: VOLATILITY, note: `${sentence(why)}.` }];
  const { forecasts } = page;
  if (!forecasts?.next.some((each) => each !== null))
    return without(fit.absent.next ?? "the window holds no forecast yet");
  if (page.about.window === undefined)
    return without("with --window all the one forecast is made at the end, so nothing follows it");
  const relative = fit.estimate.params.relative?.value === 1;
  const levels = levelsOf(page, relative);
  if (!levels) return without(`the returns cannot be read from these samples, under --transform ${page.transform}`);
  const steps = horizonSteps(page);
  const returns = returnsAhead(page, levels, steps);
  const judged = judgedForecasts(page, returns).filter(({ place }) => forecasts.next[place] !== null);
  if (judged.length < 2)
    return without(`the window holds too few forecasts that ${counted(steps, "step")} have followed`);

  const scale = relative ? 100 : 1;
  /** @param {number | null | undefined} value */
  const scaled = (value) => (typeof value === "number" ? scale * value : null);
  /** @param {ForecastName} name */
  const forecast = (name) => judged.map(({ place }) => scaled(forecasts[name][place]));
  const x = judged.map(({ at }) => at);
  const { days } = page.about.horizon ?? {};
  const horizon = days === undefined ? counted(steps, "step") : counted(days, "trading day");
  const title = `${relative ? "%" : "change"} over ${horizon}`;
  const hedged = page.about.kind === "hedged_spread" ? " What happened is in the latest ratios." : "";
  const which = forecasts.thinned ? "Evenly spaced forecasts of the window" : "Each forecast in the window";
  const count = Math.max(RETURNS_IN_A_MEASURE, Math.round(steps / page.samples.stride));
  const realised = judged.map(({ sample }) => scaled(rootMeanSquare(returns, sample, count)));
  /** @type {FigureSpec} */
  const volatility = {
    title: VOLATILITY,
    note: `${which}, and the root mean square of the ${withCommas(count)} returns that came next.${hedged}`,
    plot: {
      x: timeAxis(),
      y: { title, min: 0 },
      layers: [
        { label: "forecast", colour: "model", x, y: forecast("next") },
        { label: "realised", colour: "accent", x, y: realised, style: "thin" },
      ],
    },
  };
  if (page.samples.stride > 1) return [volatility];
  const happened = judged.map(({ sample }) => scaled(returns[sample]));
  const overlap = judged.some(({ sample }, i) => i > 0 && sample - judged[i - 1].sample < steps);
  const thinned = forecasts.thinned ? " These follow evenly spaced forecasts; replay --scores judges them all." : "";
  const caveats = `${thinned}${overlap ? " Neighbouring returns overlap, so misses come in runs." : ""}${hedged}`;
  return [volatility, returnsFigure({ x, y: happened, low: forecast("q01"), high: forecast("q99") }, title, caveats)];
}

/** @param {{x: number[], y: Column, low: Column, high: Column}} judged @param {string} title @param {string} caveat @returns {FigureSpec} */
function returnsFigure({ x, y, low, high }, title, caveat) {
  const outside = y.map((value, i) => value !== null && (value < (low[i] ?? value) || value > (high[i] ?? value)));
  /** @param {boolean} wanted */
  const only = (wanted) => y.map((value, i) => (outside[i] === wanted ? value : null));
  return {
    title: RETURNS,
    value: `${withCommas(outside.filter(Boolean).length)} of ${withCommas(x.length)} outside`,
    note: `About 2% of returns should fall outside the band.${caveat}`,
    plot: {
      x: timeAxis(),
      y: { title },
      layers: [
        { label: "outside", colour: "bad", x, y: only(true), style: "dots" },
        { label: "return", colour: "accent", x, y: only(false), style: "dots" },
        { label: "q01 to q99", colour: "model", x, low, high },
      ],
    },
  };
}

/** None unless a fit forecasts risk. @param {SeriesPage} page */
export function riskFigures(page) {
  const fit = page.fits.find(({ roles }) => roles.includes("risk"));
  return fit ? forecastFigures(page, fit) : [];
}
