/** The figures of a window's densities and curves. */
import { sentence, unitText } from "./format.js";
import { modelOf, stationaryDensity } from "./models.js";
import { stateOf } from "./state.js";

const Z_95 = 1.96;

/** @typedef {Record<string, number[]>} Curve */
/** @typedef {(curve: Curve, fit: Fit, page: SeriesPage) => {note: string, plot: Plot}} Plotter */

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
function levelDensity(curve, fit, page) {
  const model = modelOf(page);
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
  return {
    note: `The forecast, at the coming step's volatility.${still > 0 ? ` A further ${still}% is the chance of no move.` : ""}`,
    plot: { x: { title: unitText("X", page), ...bulkOf(curve) }, y: densityAxis(page), layers, marks: newest(page) },
  };
}

/** @type {Plotter} */
function transitionMap({ x, step, density }, _, page) {
  const model = modelOf(page);
  /** @type {Layer[]} */
  const layers = [{ label: "", colour: "muted", x, y: x.map(() => 0), style: "thin" }];
  if (model)
    layers.unshift({
      label: `${model.name} model's mean step`,
      colour: "model",
      x,
      y: x.map((level) => model.drift(level) * page.dt),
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

/** @param {"drift" | "diffusion"} name @param {string} unit @param {string} note @returns {Plotter} */
function coefficient(name, unit, note) {
  return (curve, _, page) => {
    const [x, y, errors] = [curve.x, curve[name], curve[`${name}_se`]];
    const [low, high] = [-Z_95, Z_95].map((z) => y.map((value, i) => value + z * errors[i]));
    /** @type {Layer[]} */
    const layers = [{ label: "measured, 95%", colour: "accent", x, y, low, high }];
    const { name: model, drift, variance } = modelOf(page) ?? {};
    const implied =
      name === "drift" ? drift : variance && ((/** @type {number} */ at) => Math.sqrt(Math.max(0, variance(at))));
    if (implied) layers.unshift({ label: `${model} model`, colour: "model", x, y: x.map(implied), style: "dashed" });
    if (name === "drift") layers.push({ label: "", colour: "muted", x, y: x.map(() => 0), style: "thin" });
    const up = { title: `${name} (${unitText(unit, page)})`, min: name === "diffusion" ? 0 : undefined };
    return { note, plot: { x: { title: unitText("X", page) }, y: up, layers, marks: newest(page) } };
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
    note: "The size of moves, by their length. The slope is 2H; quote noise flattens the left end.",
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
  [
    "Drift",
    "coefficients",
    coefficient(
      "drift",
      "X/T",
      "The mean move from each level. Bounce and bad prints steepen it; the model sees through them.",
    ),
  ],
  [
    "Diffusion",
    "coefficients",
    coefficient(
      "diffusion",
      "X/√T",
      "The size of moves from each level, with the noise and jumps that the model leaves out.",
    ),
  ],
  ["Decay of dependence", "decay", decay],
  ["Roughness", "scaling", scaling],
];

/** One for each curve of the fits that run. @param {SeriesPage} page @param {Glossary} glossary @returns {FigureSpec[]} */
export function curveFigures(page, glossary) {
  return CURVES.flatMap(([title, curveName, plotter]) => {
    const fit = page.fits.find(({ curve_names }) => curve_names.includes(curveName));
    if (!fit) return [];
    const curve = fit.curves[curveName];
    if (curve && Object.values(curve)[0].length > 1) return { title, ...plotter(curve, fit, page) };
    return { title, note: `${stateOf(fit.estimate, glossary).why || sentence("this window gives no such curve")}.` };
  });
}
