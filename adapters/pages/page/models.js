/** The curves that a fitted model implies, to lay over the measured ones. */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {(x: number) => number} drift that of its equation
 * @property {(x: number) => number} [variance] of its noise in a unit of time, which fractional noise has not
 * @property {number} [spread] the deviation of its normal law, under fractional noise
 * @property {(x: number) => number} meanStep the mean of the next step from a level
 * @property {(x: number) => number} stepVariance the variance of that step
 */

/** @param {Fit} fit @param {string} name */
const declared = (fit, name) => fit.parameters.find((each) => each.name === name);

/** @param {Fit} fit */
const revertsToAMean = (fit) => fit.roles.includes("half_life") && declared(fit, "mean") !== undefined;

/** The fit that leads the series' row, if it is one of reversion to a single mean. @param {SeriesPage} page */
export function reversionFit({ fits, row }) {
  return fits.find((fit) => fit.name === row.fit && revertsToAMean(fit));
}

const LEVELS = [
  { name: "entry_high", label: "latest level to sell at", colour: "bad" },
  { name: "entry_low", label: "latest level to buy at", colour: "good" },
];

/**
 * The latest entry levels, across the samples. A spread with estimated ratios gets its latest mean too: its samples
 * are all in the latest ratios, which the means of earlier solves are not. So does a series with only one solve.
 * @param {SeriesPage} page
 * @param {number[]} x
 * @returns {Layer[]}
 */
export function levelLayers(page, x) {
  const params = reversionFit(page)?.estimate.params ?? {};
  const lacksEarlierMeans = page.about.kind === "hedged_spread" || page.solves.time.length === 1;
  const mean = lacksEarlierMeans ? [{ name: "mean", label: "latest mean", colour: "model" }] : [];
  return [...mean, ...LEVELS].flatMap(({ name, label, colour }) => {
    const level = params[name];
    if (!level) return [];
    const style = name === "mean" ? undefined : /** @type {const} */ ("dashed");
    return { label, colour, style, x: [x[0], x[x.length - 1]], y: [level.value, level.value] };
  });
}

/** Γ(x) for x ≥ 1, by Stirling's series from x + 4, to 1e-7. @param {number} x */
function gamma(x) {
  const far = x + 4;
  const stirling = Math.sqrt((2 * Math.PI) / far) * ((far + 1 / (12 * far - 0.1 / far)) / Math.E) ** far;
  return stirling / (x * (x + 1) * (x + 2) * (x + 3));
}

/**
 * The correlation of a fractional Ornstein-Uhlenbeck process with itself a time t later, for `rate` = kappa t:
 * cosh(rate) − Σ rate^(2H + 2n) / Γ(2H + 2n + 1). At H = 1/2 that is exp(−rate).
 * @param {number} rate
 * @param {number} hurst
 */
function fractionalCorrelation(rate, hurst) {
  let sum = 0;
  let term = rate ** (2 * hurst) / gamma(2 * hurst + 1);
  for (let power = 2 * hurst; term > 1e-15; power += 2) {
    sum += term;
    term *= rate ** 2 / ((power + 1) * (power + 2));
  }
  return Math.cosh(rate) - sum;
}

/** @param {Fit} fit @param {(name: string) => number} value @returns {(x: number) => number} */
function noiseVariance(fit, value) {
  const [sigma, mean, p0, p1, lambda] = ["sigma", "mean", "p0", "p1", "lambda"].map(value);
  if (declared(fit, "feller")) return (x) => sigma ** 2 * x;
  if (declared(fit, "lambda")) return (x) => p0 + p1 * (x - mean) + lambda * (x - mean) ** 2;
  return () => sigma ** 2;
}

/**
 * That of the chosen fit if it is one of reversion, and else that of the leading one. Undefined unless it reverts.
 * @param {SeriesPage} page
 * @param {Fit} chosen
 * @returns {Model | undefined}
 */
export function modelOf(page, chosen) {
  const fit = revertsToAMean(chosen) ? chosen : reversionFit(page);
  if (fit?.estimate.verdict !== "reverting") return undefined;
  /** Estimated, or given as an option. @param {string} name */
  const value = (name) => fit.estimate.params[name]?.value ?? Number(fit.options[name]);
  const [kappa, mean, sigma, hurst] = ["kappa", "mean", "sigma", "hurst"].map(value);
  if (!(kappa > 0) || Number.isNaN(mean + sigma)) return undefined;
  const rate = kappa * page.dt;
  const isFractional = declared(fit, "hurst") !== undefined;
  // Fractional noise remembers, so the level foretells the noise's next step as well as the drift's.
  const correlation = isFractional ? fractionalCorrelation(rate, hurst) : Math.exp(-rate);
  const renewed = 1 - correlation ** 2;
  const model = {
    name: fit.name,
    drift: (/** @type {number} */ x) => kappa * (mean - x),
    meanStep: (/** @type {number} */ x) => (1 - correlation) * (mean - x),
  };
  if (isFractional) {
    const spread = sigma * Math.sqrt(gamma(2 * hurst + 1) / 2) * kappa ** -hurst;
    return { ...model, spread, stepVariance: () => renewed * spread ** 2 };
  }
  const variance = noiseVariance(fit, value);
  return { ...model, variance, stepVariance: (x) => (renewed * Math.max(0, variance(x))) / (2 * kappa) };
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
