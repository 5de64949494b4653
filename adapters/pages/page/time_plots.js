/** The figures that run along time: the samples, and each parameter's history. */
import { counted, quantityText, sentence, suffixOf, timeText, timeTitle, unitText, withCommas } from "./format.js";
import { levelLayers, reversionFit } from "./models.js";

/** @type {Axis} */
const TIME = {
  get title() {
    return timeTitle();
  },
  time: true,
};
const COLOURS = ["accent", "model", "good", "odd", "bad", "warn", "ink", "muted"];
const ALERT_COLOURS = new Map(Object.entries({ reversion: "good", volatility: "bad", thin: "muted" }));

/** @param {SeriesPage} page @returns {Mark[]} */
function marksOf({ samples, alerts, alerts_left_out }) {
  return [
    ...samples.breaks.map((i) => ({ x: samples.time[i], label: "break", colour: "muted", dashed: true })),
    ...alerts_left_out.map(({ kind, until }) => ({
      x: until,
      label: `${kind} alerts are left out up to here`,
      colour: "ink",
      dashed: true,
    })),
    ...alerts.map(({ time, session, kind, state }) => ({
      x: Date.parse(session ?? time),
      label: `${kind} alert`,
      colour: ALERT_COLOURS.get(kind) ?? "warn",
      ends: state === "off",
      widens: kind !== "stale", // which goes by the wall clock
    })),
  ];
}

/** When the fit that gives the verdict found reversion. @param {SeriesPage} page @returns {Spell[]} */
function spellsOf({ fits, row, solves, samples }) {
  const judges = fits.filter(({ roles }) => roles.includes("verdict"));
  const states = (judges.find(({ name }) => name === row.fit) ?? judges[0])?.states ?? [];
  const turns = states.filter(({ state }, i) => state !== states[i - 1]?.state);
  const newest = Math.max(...solves.time.slice(-1), ...samples.time.slice(-1));
  return turns.flatMap(({ state, time }, i) =>
    state === "reverting" ? { from: time, to: turns[i + 1]?.time ?? newest, label: "reverting", colour: "good" } : [],
  );
}

/** What every chart along time shows behind and above its lines. @param {SeriesPage} page */
export const eventsOf = (page) => ({ marks: marksOf(page), spells: spellsOf(page) });

/** @param {Fit | undefined} fit @param {string} name */
const historyOf = (fit, name) => fit?.parameters.find((each) => each.name === name)?.history.value;

/** A line across a halt would look like a calm market. @param {Layer} layer @param {SeriesPage} page @returns {Layer} */
function withHoles(layer, { solves }) {
  const { x } = layer;
  const holes = new Set(solves.holes);
  /** @param {number} i */
  const afterHole = (i) => holes.has(i);
  const [y, low, high] = [layer.y, layer.low, layer.high].map((column) =>
    column?.flatMap((value, i) => (afterHole(i) ? [null, value] : [value])),
  );
  return { ...layer, x: x.flatMap((time, i) => (afterHole(i) ? [time, time] : [time])), y, low, high };
}

/** For each time, the place of the last of `others` before it, or -1. @param {number[]} times @param {number[]} others */
function lastBefore(times, others) {
  let passed = 0;
  return times.map((time) => {
    while (others[passed] < time) ++passed;
    return passed - 1;
  });
}

/**
 * The window's samples. The band around each is the last forecast made before it, moved to the sample before.
 * @param {SeriesPage} page
 * @param {number} most how many of the newest to show
 * @returns {FigureSpec}
 */
export function samplesFigure(page, most) {
  const { window, outline } = page.samples;
  const { time, values, breaks } = outline ?? page.samples;
  const title = "Samples";
  if (time.length === 0) return { title, wide: true, note: "There is no sample yet." };
  const [afterBreak, solves] = [new Set(breaks), lastBefore(time, page.solves.time)];
  const places = time.map((_, i) => i).slice(-most);
  // The levels of a group's legs may be far apart, so each starts from 0. Returns are about 0 already.
  const isShifted = values.length > 1 && ["level", "log"].includes(page.transform);
  /** With a hole at each break. @param {(i: number) => number | null | undefined} valueAt */
  const column = (valueAt) => places.flatMap((i) => [...(afterBreak.has(i) ? [null] : []), valueAt(i) ?? null]);
  const x = places.flatMap((i) => (afterBreak.has(i) ? [time[i], time[i]] : time[i]));
  /** @type {Layer[]} */
  const layers = values.map((leg, c) => ({
    label: page.row.legs?.[c] ?? "sample",
    colour: COLOURS[c],
    x,
    y: column((i) => leg[i] - (isShifted ? leg[places[0]] : 0)),
    style: "thin",
  }));

  const mean = historyOf(reversionFit(page), "mean");
  layers.unshift(...levelLayers(page, x));
  if (mean && mean.length > 1 && page.about.kind !== "hedged_spread")
    layers.unshift({
      label: "fitted mean",
      colour: "model",
      x,
      y: column((i) => mean[solves[i + 1] ?? mean.length - 1]),
    });
  const { forecasts } = page;
  const made = lastBefore(time, forecasts?.time ?? []);
  const complete = time.length === window;
  const [low, high] = [forecasts?.step_q01, forecasts?.step_q99].map((steps) =>
    column((i) => {
      const step = steps?.[made[i]];
      return typeof step === "number" && i > 0 && !afterBreak.has(i) ? values[0][i - 1] + step : null;
    }),
  );
  const hasBand = complete && low.some((end) => end !== null);
  if (hasBand) layers.push({ label: "98% forecast of each sample", colour: "accent", x, low, high });
  const note = [
    places.length < window && `${withCommas(places.length)} of the window's ${counted(window, "sample")}`,
    places.length === window && `The window's ${counted(window, "sample")}`,
    outline && ": the lowest and highest of each stretch",
    hasBand && forecasts?.thinned ? ". The band is that of evenly spaced solves." : ".",
  ]
    .filter(Boolean)
    .join("");
  return {
    title,
    wide: true,
    note,
    plot: { x: TIME, y: { title: unitText(isShifted ? "change in X" : "X", page) }, layers, ...eventsOf(page) },
  };
}

/** The series at each solve, to read the histories against. @param {SeriesPage} page @returns {FigureSpec[]} */
export function pathFigure(page) {
  const { time, last, count } = page.solves;
  if (time.length < 2 || last.every((value) => value === null)) return [];
  const mean = historyOf(reversionFit(page), "mean");
  /** @type {Layer[]} */
  const layers = [{ label: "sample", colour: "accent", x: time, y: last, style: "thin" }];
  if (mean) layers.unshift({ label: "fitted mean", colour: "model", x: time, y: mean });
  const start = { x: page.samples.time[0], label: "start of the window", colour: "odd", dashed: true };
  const kept = `At ${withCommas(time.length)} of ${counted(count, "solve")}, which hold the highs and lows`;
  const note = `${time.length < count ? kept : "At each solve"}. An estimate moves when something enters its window, and again when that leaves. Drag across a chart to zoom.`;
  return [
    {
      title: "The series",
      wide: true,
      note,
      plot: {
        x: TIME,
        y: { title: unitText("X", page) },
        layers: layers.map((layer) => withHoles(layer, page)),
        spells: spellsOf(page),
        marks: [...marksOf(page), start],
      },
    },
  ];
}

/** @param {SeriesPage} page @param {Fit} fit @param {Parameter} parameter @returns {FigureSpec} */
export function historyFigure(page, fit, { name, unit, meaning, history }) {
  const [now, units, x] = [fit.estimate.params[name], unitText(unit, page), page.solves.time];
  const text = now && quantityText(now);
  const value = text ? `${text.value}${suffixOf(unit, page)}${text.interval && ` (${text.interval})`}` : "no value now";
  const note = `${sentence(meaning)}.`;
  if (!history.value || x.length < 2) return { title: name, value, note };
  const open = x.map(() => null);
  const band = (history.low || history.high) && { low: history.low ?? open, high: history.high ?? open };
  const layers = [{ label: band ? "estimate, 95%" : "estimate", colour: "accent", x, y: history.value, ...band }];
  return {
    title: name,
    value,
    note,
    plot: {
      x: TIME,
      y: { title: units || "no unit", fitted: true },
      layers: layers.map((layer) => withHoles(layer, page)),
      ...eventsOf(page),
    },
  };
}

/** @param {SeriesPage} page */
export function historySpan({ solves: { time } }) {
  return time.length < 2 ? "" : `${timeText(time[0])} to ${timeText(time[time.length - 1])}`;
}
