/** The figures that run along time: the samples, and each parameter's history. */
import { quantile, robustRange, sortedNumbers } from "./axes.js";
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
function marksOf({ samples, alerts }) {
  const breaks = samples.breaks.map((i) => ({ x: samples.time[i], label: "break", colour: "muted", dashed: true }));
  const fired = alerts.filter(({ state }) => state === "on");
  return [
    ...breaks,
    ...fired.map(({ time, kind }) => ({
      x: Date.parse(time),
      label: `${kind} alert`,
      colour: ALERT_COLOURS.get(kind) ?? "warn",
    })),
  ];
}

/** @param {Fit | undefined} fit @param {string} name */
const historyOf = (fit, name) => fit?.parameters.find((each) => each.name === name)?.history.value;

/** A line across a halt would look like a calm market. @param {Layer} layer @returns {Layer} */
function withHoles(layer) {
  const { x } = layer;
  const longest = 8 * quantile(sortedNumbers([x.slice(1).map((time, i) => time - x[i])]), 0.5);
  /** @param {number} i */
  const afterHole = (i) => x[i] - x[i - 1] > longest;
  const [y, low, high] = [layer.y, layer.low, layer.high].map((column) =>
    column?.flatMap((value, i) => (afterHole(i) ? [null, value] : [value])),
  );
  return { ...layer, x: x.flatMap((time, i) => (afterHole(i) ? [time, time] : [time])), y, low, high };
}

/** For each sample, the place of the last solve before it, or -1. @param {SeriesPage} page */
function solvesBefore({ samples, solves }) {
  let place = -1;
  return samples.time.map((time) => {
    while (solves.time[place + 1] < time) ++place;
    return place;
  });
}

/**
 * The window's samples. The band around each is the last forecast made before it, moved to the sample before.
 * @param {SeriesPage} page
 * @param {number} most how many of the newest to show
 * @returns {FigureSpec}
 */
export function samplesFigure(page, most) {
  const { time, values, breaks, window } = page.samples;
  const title = "Samples";
  if (time.length === 0) return { title, wide: true, note: "There is no sample yet." };
  const [afterBreak, solves] = [new Set(breaks), solvesBefore(page)];
  const places = time.map((_, i) => i).slice(-most);
  const isGroup = values.length > 1;
  /** With a hole at each break. @param {(i: number) => number | null | undefined} valueAt */
  const column = (valueAt) => places.flatMap((i) => [...(afterBreak.has(i) ? [null] : []), valueAt(i) ?? null]);
  const x = places.flatMap((i) => (afterBreak.has(i) ? [time[i], time[i]] : time[i]));
  /** @type {Layer[]} */
  const layers = values.map((leg, c) => ({
    label: page.row.legs?.[c] ?? "sample",
    colour: COLOURS[c],
    x,
    y: column((i) => leg[i] - (isGroup ? leg[places[0]] : 0)),
    style: "thin",
  }));

  const mean = historyOf(reversionFit(page), "mean");
  layers.unshift(...levelLayers(page, x));
  if (mean && page.about.kind !== "hedged_spread")
    layers.unshift({
      label: "fitted mean",
      colour: "model",
      x,
      y: column((i) => mean[solves[i + 1] ?? mean.length - 1]),
    });
  const forecaster = page.fits.find(({ roles }) => roles.includes("forecast"));
  const complete = time.length === window;
  const [low, high] = ["q01", "q99"].map((name) => {
    const ends = historyOf(forecaster, name);
    return column((i) => {
      const [end, from] = [ends?.[solves[i]], page.solves.last[solves[i]]];
      return typeof end === "number" && from !== null && i > 0 && !afterBreak.has(i)
        ? values[0][i - 1] + end - from
        : null;
    });
  });
  if (complete && low.some((end) => end !== null))
    layers.push({ label: "98% forecast of each sample", colour: "accent", x, low, high });
  const note = `${places.length < window ? `${withCommas(places.length)} of the` : "The"} window's ${counted(window, "sample")}.`;
  return {
    title,
    wide: true,
    note,
    plot: { x: TIME, y: { title: unitText(isGroup ? "change in X" : "X", page) }, layers, marks: marksOf(page) },
  };
}

/** The series at each solve, to read the histories against. @param {SeriesPage} page @returns {FigureSpec[]} */
export function pathFigure(page) {
  const { time, last, stride } = page.solves;
  if (time.length < 2 || last.every((value) => value === null)) return [];
  const mean = historyOf(reversionFit(page), "mean");
  /** @type {Layer[]} */
  const layers = [{ label: "sample", colour: "accent", x: time, y: last, style: "thin" }];
  const range = {
    min: Math.min(...last.filter((value) => value !== null)),
    max: Math.max(...last.filter((value) => value !== null)),
  };
  if (mean) layers.unshift({ label: "fitted mean", colour: "model", x: time, y: mean });
  const start = { x: page.samples.time[0], label: "start of the window", colour: "odd", dashed: true };
  const note = `${stride > 1 ? `At one solve in ${withCommas(stride)}` : "At each solve"}. An estimate moves when something enters its window, and again when that leaves.`;
  return [
    {
      title: "The series",
      wide: true,
      note,
      plot: {
        x: TIME,
        y: { title: unitText("X", page), ...range },
        layers: layers.map(withHoles),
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
  const marks = marksOf(page);
  return {
    title: name,
    value,
    note,
    plot: { x: TIME, y: { title: units || "no unit", ...robustRange(layers) }, layers: layers.map(withHoles), marks },
  };
}

/** @param {SeriesPage} page */
export function historySpan({ solves: { time } }) {
  return time.length < 2 ? "" : `${timeText(time[0])} to ${timeText(time[time.length - 1])}`;
}
