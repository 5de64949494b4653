/** What a series is and what its fits lack, in words. */
import { el } from "./dom.js";
import { counted, quantityText, sampleText, sentence, significant, withCommas } from "./format.js";

/** @type {Record<string, string>} */
const SAMPLES_OF_A_SYMBOL = {
  level: "its price",
  log: "the logarithm of its price",
  return: "its log return over one step",
  "abs-return": "the size of its log return over one step",
  velocity: "the change in its price for a unit of time",
};

/** @type {Record<string, (sum: string) => string>} */
const SAMPLES_OF_A_SPREAD = {
  return: (sum) => `the change in (${sum})`,
  "abs-return": (sum) => `the size of the change in (${sum})`,
  velocity: (sum) => `the rate of change of (${sum})`,
};

/** Those of now, which an estimate or a split may have set. Undefined before any ratios. @param {SeriesPage} page */
function weightsOf({ about: { legs = [], weights }, fits }) {
  const ratios = fits[0].estimate.hedge?.ratios;
  if (!ratios) return weights;
  const first = weights?.[0] ?? 1;
  return legs.map((leg, i) => (i === 0 ? first : -first * ratios[leg]));
}

/** Such as "A − 1.5 × B". @param {SeriesPage} page */
function spreadText(page) {
  const { legs = [], kind } = page.about;
  const weights = weightsOf(page);
  const inLogarithms = page.transform !== "level" && page.transform !== "velocity";
  const terms = legs.map((leg, i) => {
    const weight = weights?.[i] ?? (i === 0 ? 1 : -1);
    const size = Math.abs(weight);
    const known = kind === "spread" ? sampleText(size) : significant(size, 4);
    const factor = !weights && i > 0 ? `h${legs.length > 2 ? i : ""} × ` : size === 1 ? "" : `${known} × `;
    const sign = i === 0 ? (weight < 0 ? "−" : "") : weight < 0 ? " − " : " + ";
    return `${sign}${factor}${inLogarithms ? `ln(${leg})` : leg}`;
  });
  const sum = terms.join("");
  return SAMPLES_OF_A_SPREAD[page.transform]?.(sum) ?? sum;
}

/** What X is. @param {SeriesPage} page */
function definition(page) {
  const { legs = [], kind } = page.about;
  const sample = SAMPLES_OF_A_SYMBOL[page.transform];
  if (kind === "symbol") return `X is ${sample}.`;
  if (kind === "group")
    return `X holds, for each leg, ${sample}: ${legs.map((leg, i) => `${i + 1} is ${leg}`).join(", ")}.`;
  return `X = ${spreadText(page)}`;
}

/** @param {SeriesPage} page */
function ratiosText({ about, fits, transform }) {
  const { hedge } = fits[0].estimate;
  if (about.kind !== "hedged_spread") return hedge && "A split has changed the weights that were given.";
  if (!hedge) return "The ratios have no estimate now.";
  if (transform in SAMPLES_OF_A_SPREAD)
    return "The ratios are estimated, and each sample is in those that were known before it.";
  return "Each solve estimates its own ratios, so the levels of two solves cannot be compared. The samples are all in the latest ratios.";
}

/** @param {SeriesPage} page */
function windowText({ about: { window, samples }, row }) {
  if (window === undefined) return `The window holds all ${counted(samples, "sample")}, and is solved once.`;
  if (samples >= window) return undefined;
  const had = row.flags.includes("closing") ? "the data has only" : "so far there are";
  return `The window of ${withCommas(window)} samples is not full: ${had} ${withCommas(samples)}.`;
}

/** The flags, and the keys of a spread's table that have none. @param {SeriesFacts} about */
function settingsText({ settings, max_age, hedge_window, window }) {
  const age = max_age === undefined ? "" : `, max_age = ${max_age}`;
  return `${settings}${age}${hedge_window === undefined || hedge_window === window ? "" : `, hedge_window = ${hedge_window}`}`;
}

/** The series' definition and settings. @param {SeriesPage} page */
export function aboutSeries(page) {
  const notes = [ratiosText(page), windowText(page)].filter(Boolean).join(" ");
  return [
    el("p", "definition", definition(page)),
    notes !== "" && el("p", "note remarks", notes),
    el("p", "note", "Settings: ", el("code", "settings", settingsText(page.about))),
  ];
}

/** The fit's equation, and the options that were set. @param {Fit} fit */
export function aboutFit({ name, model, options }) {
  const set = Object.entries(options).map(([option, text]) => `${name}.${option}=${text}`);
  return [
    model !== "" && el("p", "model", model),
    set.length > 0 && el("p", "note", "With ", el("code", "", set.join("  "))),
  ];
}

/** Why the fit has no history to draw, if it has none. @param {SeriesPage} page */
export function whyNoHistory({ about, solves }) {
  if (solves.time.length > 1) return undefined;
  if (about.window === undefined) return "With --window all there is one solve, and so no history";
  return "There has been only one solve, so there is no history";
}

/** The parameters that the latest estimate lacks, by their reason. @param {Fit} fit */
export function absences({ parameters, absent, estimate }) {
  const lacking = estimate.status === "ok" ? parameters.filter(({ name }) => !estimate.params[name]) : [];
  const items = [...new Set(lacking.map(({ name }) => absent[name]))].map((reason) => {
    const names = lacking.filter(({ name }) => absent[name] === reason).map(({ name }) => name);
    return el("li", "", el("b", "", `no ${names.join(", ")}: `), reason);
  });
  return el("ul", "caveats absences", ...items);
}

/** Why no fit gives any of these parameters a value. @param {SeriesPage} page @param {string[]} names */
export function whyNoReading({ fits, row }, names) {
  const leadingFirst = [...fits.filter(({ name }) => name === row.fit), ...fits];
  const reasons = names.flatMap((name) => leadingFirst.flatMap(({ absent }) => absent[name] ?? []));
  return sentence(reasons[0] ?? "no fit that runs gives it");
}

/** The tile of a series that has a benchmark. @param {SeriesPage} page */
export function betaReading({ about: { benchmark }, fits }) {
  const fit = fits.find(({ roles }) => roles.includes("risk"));
  if (benchmark === undefined || !fit) return [];
  const { beta } = fit.estimate.params;
  const text = beta && quantityText(beta);
  return [{ name: "beta", title: `Beta to ${benchmark}`, value: text?.value, note: text?.interval ?? "" }];
}
