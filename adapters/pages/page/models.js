/** The curves that a fitted model implies, to lay over the measured ones. */

/** @typedef {{name: string, drift: (x: number) => number, variance?: (x: number) => number, spread?: number}} Model */

/** @param {Fit} fit @param {string} name */
const declared = (fit, name) => fit.parameters.find((each) => each.name === name);

/** The fit that leads the series' row, if it is one of reversion to a single mean. @param {SeriesPage} page */
export function reversionFit({ fits, row }) {
  return fits.find((fit) => fit.name === row.fit && fit.roles.includes("half_life") && declared(fit, "mean"));
}

/** Γ(x) for x ≥ 1, by Stirling's series, to 0.3%. @param {number} x */
const gamma = (x) => Math.sqrt((2 * Math.PI) / x) * ((x + 1 / (12 * x - 0.1 / x)) / Math.E) ** x;

/**
 * Undefined unless the series reverts. Under fractional noise there is no `variance` in a unit of time, so that
 * model gives the `spread` of its normal law.
 * @param {SeriesPage} page
 * @returns {Model | undefined}
 */
export function modelOf(page) {
  const fit = reversionFit(page);
  /** @param {string} name */
  const value = (name) => fit?.estimate.params[name]?.value ?? Number.NaN;
  const [kappa, mean, sigma, hurst] = ["kappa", "mean", "sigma", "hurst"].map(value);
  if (!fit || !(kappa > 0) || Number.isNaN(mean + sigma)) return undefined;
  const model = { name: fit.name, drift: (/** @type {number} */ x) => kappa * (mean - x) };
  if (declared(fit, "hurst"))
    return { ...model, spread: sigma * Math.sqrt(gamma(2 * hurst + 1) / 2) * kappa ** -hurst };
  if (declared(fit, "feller")) return { ...model, variance: (x) => sigma ** 2 * x };
  if (!declared(fit, "lambda")) return { ...model, variance: () => sigma ** 2 };
  const [p0, p1, lambda] = ["p0", "p1", "lambda"].map(value);
  return { ...model, variance: (x) => p0 + p1 * (x - mean) + lambda * (x - mean) ** 2 };
}

/**
 * The model's stationary density at evenly spaced levels, smoothed by the same kernel as the measured one.
 * It is exp(∫ 2 drift / variance) / variance, scaled to mass one over three times their range.
 * @param {Model} model
 * @param {number[]} levels
 * @param {number} bandwidth
 */
export function stationaryDensity({ drift, variance, spread = 1 }, levels, bandwidth) {
  const count = levels.length;
  const spacing = (levels[count - 1] - levels[0]) / (count - 1);
  const noise = variance ?? (() => 2 * (drift(0) - drift(1)) * spread ** 2);
  let integral = 0;
  const logs = Array.from({ length: 3 * count }, (_, i) => {
    const x = levels[0] + (i - count) * spacing;
    const midway = x - spacing / 2;
    if (!(noise(midway) > 0 && noise(x) > 0)) return Number.NEGATIVE_INFINITY;
    integral += (2 * spacing * drift(midway)) / noise(midway);
    return integral - Math.log(noise(x));
  });
  const peak = Math.max(...logs);
  const masses = logs.map((log) => Math.exp(log - peak));
  const width = Math.max(bandwidth / spacing, 0.5);
  const kernel = Array.from({ length: 2 * count + 1 }, (_, i) => Math.exp(-(((i - count) / width) ** 2) / 2));
  const [mass, weight] = [masses, kernel].map((terms) => terms.reduce((sum, term) => sum + term));
  return levels.map(
    (_, i) => kernel.reduce((sum, term, k) => sum + term * masses[i + k], 0) / (mass * weight * spacing),
  );
}
