/** The figures of a window's densities and curves. */
import { sentence, unitText } from "./format.js";
import { modelOf, stationaryDensity } from "./models.js";

const Z_95 = 1.96;

/** @typedef {Record<string, number[]>} Curve */
/** @typedef {import("./models.js").Model} Model */
/** @typedef {(curve: Curve, fit: Fit, page: SeriesPage, model?: Model) => {note: string, plot: Plot}} Plotter */

/** @param {SeriesPage} page @returns {Mark[]} */
function newest({ samples }) {
  return samples.values[0].slice(-1).map((x) => ({ x, label: "newest sample", colour: "ink" }));
}

/** The part of a density that can be seen. @param {Curve} curve */
function bulkOf({ x, density }) {
  const visible = Math.max(...density) / 500;
  const seen = x.filter((_, i) => density[i] > visible);
  return { min: seen.at(0), max: seen.at(-1) };
}

/** @param {SeriesPage} page @returns {Axis} */
const densityAxis = (page) => ({ title: `density (1/${unitText("X", page)})`, min: 0 });

/** @type {Plotter} */
function levelDensity(curve, fit, page, model) {
  /** @type {Layer[]} */
  const layers = [{ label: "kernel density", colour: "accent", x: curve.x, y: curve.density, style: "area" }];
  if (model) {
    const y = stationaryDensity(model, curve.x, fit.estimate.params.bandwidth?.value ?? 0);
    layers.unshift({ label: `${model.name} model`, colour: "model", x: curve.x, y, style: "dashed" });
  }
  return {
    note: model
      ? "Where the window's samples lie, and where the model, smoothed alike, puts them."
      : "Where the window's samples lie. With no fitted reversion, no model has a density to compare.",
    plot: { x: { title: unitText("X", page), ...bulkOf(curve) }, y: densityAxis(page), layers, marks: newest(page) },
  };
}

/** @type {Plotter} */
function nextDensity(curve, fit, page) {
  const still = Math.round(100 * (fit.estimate.params.no_move?.value ?? 0));
  /** @type {Layer[]} */
  const layers = [{ label: "forecast", colour: "accent", x: curve.x, y: curve.density, style: "area" }];
  const { at = "newest", scale, method } = fit.options;
  const from = at === "newest" ? "" : ` from the level ${at}`;
  const volatility = scale === "off" || method === "paper" ? "the window's" : "the coming step's";
  return {
    note: `The forecast${from}, at ${volatility} volatility.${still > 0 ? ` A further ${still}% is the chance of no move.` : ""}`,
    plot: { x: { title: unitText("X", page), ...bulkOf(curve) }, y: densityAxis(page), layers, marks: newest(page) },
  };
}

/** @type {Plotter} */
function transitionMap({ x, step, density }, _, page, model) {
  /** @type {Layer[]} */
  const layers = [{ label: "", colour: "muted", x, y: x.map(() => 0), style: "thin" }];
  if (model)
    layers.unshift({
      label: `${model.name} model's mean step`,
      colour: "model",
      x,
      y: x.map(model.meanStep),
      style: "dashed",
    });
  return {
    note: "The next move from each level. A ridge that falls to the right is reversion.",
    plot: {
      x: { title: unitText("X", page) },
      y: { title: `next step (${unitText("X", page)})`, min: step.at(0), max: step.at(-1) },
      layers,
      marks: newest(page),
      grid: { x, y: step, values: density },
    },
  };
}

/**
 * A measured coefficient, and what the model implies for the same measure over one step.
 * @param {"drift" | "diffusion"} name
 * @param {Curve} curve
 * @param {Model | undefined} model
 * @param {(model: Model, level: number) => number} implied
 */
function coefficientLayers(name, curve, model, implied) {
  const [x, y, errors] = [curve.x, curve[name], curve[`${name}_se`]];
  const [low, high] = [-Z_95, Z_95].map((z) => y.map((value, i) => value + z * errors[i]));
  /** @type {Layer[]} */
  const layers = [{ label: "measured, 95%", colour: "accent", x, y, low, high }];
  if (model) {
    const line = x.map((level) => implied(model, level));
    layers.unshift({ label: `${model.name} model`, colour: "model", x, y: line, style: "dashed" });
  }
  return layers;
}

/** What may part the measured drift from the model's. @param {SeriesPage} page @param {Model | undefined} model */
function driftCaveat({ about }, model) {
  if (!model) return "";
  if (!model.variance) return " Fractional noise adds its own pull to kappa's, and the model's line has both.";
  return ` ${about.bars ? "Spikes" : "Bounce"}, bad prints or rough noise can make it steeper than the model's.`;
}

/** @type {Plotter} */
function drift(curve, _, page, model) {
  const layers = coefficientLayers("drift", curve, model, ({ meanStep }, level) => meanStep(level) / page.dt);
  layers.push({ label: "", colour: "muted", x: curve.x, y: curve.x.map(() => 0), style: "thin" });
  const y = { title: `drift (${unitText("X/T", page)})` };
  return {
    note: `The mean move from each level.${driftCaveat(page, model)}`,
    plot: { x: { title: unitText("X", page) }, y, layers, marks: newest(page) },
  };
}

/** @type {Plotter} */
function diffusion(curve, _, page, model) {
  const layers = coefficientLayers("diffusion", curve, model, ({ meanStep, stepVariance }, level) =>
    Math.sqrt((stepVariance(level) + meanStep(level) ** 2) / page.dt),
  );
  const y = { title: `diffusion (${unitText("X/√T", page)})`, min: 0 };
  return {
    note: `The size of moves from each level${model ? ", with the noise and jumps that the model leaves out" : ""}.`,
    plot: { x: { title: unitText("X", page) }, y, layers, marks: newest(page) },
  };
}

/** The line has a hole where the market is shut. @type {Plotter} */
function timeOfDay({ hour, factor }, _, { row }) {
  const slot = Math.min(...hour.slice(1).map((each, i) => each - hour[i]));
  /** @param {number} i */
  const afterHole = (i) => hour[i] - hour[i - 1] > 1.5 * slot;
  const x = hour.flatMap((each, i) => (afterHole(i) ? [each, each] : each));
  const y = factor.flatMap((each, i) => (afterHole(i) ? [null, each] : each));
  const learnt = factor.some((each) => each !== 1);
  /** @type {Layer[]} */
  const layers = [
    { label: "factor", colour: "accent", x, y },
    { label: "", colour: "muted", x, y: x.map(() => 1), style: "thin" },
  ];
  return {
    note: learnt
      ? "The size of a step at each time, over that of the day's mean step. The forecast is scaled by it."
      : "It stays at 1 until the pattern of past days has foretold a later one.",
    plot: { x: { title: `hour of the day (${row.zone ?? "UTC"})` }, y: { title: "factor", min: 0 }, layers },
  };
}

/** @type {Plotter} */
function decay({ lag, measured, fitted }) {
  /** @type {Layer[]} */
  const layers = [
    { label: "measured", colour: "accent", x: lag, y: measured, style: "dots" },
    { label: "fitted", colour: "model", x: lag, y: fitted, style: "dashed" },
  ];
  return {
    note: "How alike samples are, by their distance. Long memory fades slowly.",
    plot: { x: { title: "lag (steps)", log: true }, y: { title: "correlation" }, layers },
  };
}

/** @type {Plotter} */
function scaling({ lag, mean_square }, _, page) {
  return {
    note: `The size of moves, by their length. The slope is 2H; ${page.about.bars ? "" : "quote noise flattens the left end, and "}reversion flattens the right end.`,
    plot: {
      x: { title: "lag (steps)", log: true },
      y: { title: `mean square (${unitText("X²", page)})`, log: true },
      layers: [{ label: "measured", colour: "accent", x: lag, y: mean_square, style: "joined dots" }],
    },
  };
}

/** @type {[title: string, curve: string, plotter: Plotter][]} */
const CURVES = [
  ["Density of the level", "density", levelDensity],
  ["Transition density", "map", transitionMap],
  ["Next sample", "next", nextDensity],
  ["Drift", "coefficients", drift],
  ["Diffusion", "coefficients", diffusion],
  ["Volatility by time of day", "profile", timeOfDay],
  ["Decay of dependence", "decay", decay],
  ["Roughness", "scaling", scaling],
];

/**
 * One for each curve of the fits that run.
 * @param {SeriesPage} page
 * @param {Fit} chosen the fit whose model is laid over them, if it has one
 * @returns {FigureSpec[]}
 */
export function curveFigures(page, chosen) {
  const model = modelOf(page, chosen);
  return CURVES.flatMap(([title, curveName, plotter]) => {
    const fit = page.fits.find(({ curve_names }) => curve_names.includes(curveName));
    if (!fit || (curveName === "profile" && page.row.dated)) return [];
    const curve = fit.curves[curveName];
    if (curve && Object.values(curve)[0].length > 1) return { title, ...plotter(curve, fit, page, model) };
    return { title, note: `${sentence(fit.absent[curveName] ?? "the window gives too few points for a curve")}.` };
  });
}
