/** Numbers, units and times as text. All times are UTC. */

export const NONE = "–";
export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

/** @param {number} count */
export const withCommas = (count) => count.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;

/** With a capital, unless it begins with a parameter's name. @param {string} text */
export const sentence = (text) => text.replace(/^(?![b-z] |\w+\.\w)[a-z]/, (first) => first.toUpperCase());

/** Rounded so that `resolution` is about the last digit. @param {number} value @param {number} resolution */
export function rounded(value, resolution) {
  const size = Math.abs(value);
  const place = Math.floor(Math.log10(resolution) + 1e-9);
  if (!Number.isFinite(place)) return String(value);
  if (size < 10 ** place / 2) return place < 0 && place > -7 ? (0).toFixed(-place) : "0";
  const digits = Math.min(15, Math.max(0, Math.floor(Math.log10(size)) - place));
  const text =
    size < 1e-4 || size >= 1e9 ? value.toExponential(digits) : value.toFixed(Math.min(19, Math.max(0, -place)));
  return text.replace(/^-/, "−");
}

/** @param {number} value @param {number} [digits] */
export const significant = (value, digits = 3) => rounded(value, Math.abs(value) / 10 ** (digits - 1));

/** A sample, with up to seven digits. @param {number} value */
export const sampleText = (value) =>
  significant(value, 7).replace(/\.?0*(e.*)?$/, (end, power, at, text) => (text.includes(".") ? (power ?? "") : end));

/** The value and its interval, to the digits that the interval leaves meaningful. @param {Quantity} quantity @param {number} [scale] */
export function quantityText({ value, low, high }, scale = 1) {
  const reach = Math.min(value - (low ?? Number.NEGATIVE_INFINITY), (high ?? Number.POSITIVE_INFINITY) - value);
  if (low === undefined && high === undefined && Number.isInteger(value / scale))
    return { value: rounded(value / scale, 1), interval: "" };
  const resolution = reach > 0 && reach < Number.POSITIVE_INFINITY ? reach / 4 : Math.abs(value) / 100;
  /** @param {number} number */
  const text = (number) => rounded(number / scale, resolution / scale);
  const interval =
    low !== undefined && high !== undefined
      ? `${text(low)} to ${text(high)}`
      : low !== undefined
        ? `over ${text(low)}`
        : high !== undefined
          ? `under ${text(high)}`
          : "";
  return { value: text(value), interval };
}

/** The unit in which a length of time reads best, and its size. @param {number} length @param {string} unit @returns {[string, number]} */
export function timeUnitFor(length, unit) {
  if (unit !== "s") return [unit === "step" ? "steps" : unit, 1];
  if (length >= 172_800) return ["d", 86_400];
  if (length >= 7200) return ["h", 3600];
  if (length >= 300) return ["min", 60];
  return length < 0.1 ? ["ms", 0.001] : ["s", 1];
}

/** @param {number} seconds */
export function spanText(seconds) {
  const [unit, size] = timeUnitFor(Math.max(1, seconds), "s");
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

/** A declared unit such as "X/√T", in a series' own terms. @param {string} declared @param {SeriesPage} page */
export function unitText(declared, { transform, row }) {
  /** @type {Record<string, string>} */
  const names = { level: "price", log: "log price", return: "return", "abs-return": "|return|", velocity: "velocity" };
  if (declared === "T" && row.unit === "step") return "steps";
  /** @type {Record<string, string>} */
  const units = { X: names[transform], T: row.unit, R: row.relative?.value ? "log return" : "change" };
  return declared.replace(/[XTR]/g, (letter) => units[letter]);
}

/** The unit as it follows a number. @param {string} declared @param {SeriesPage} page */
export const suffixOf = (declared, page) =>
  ["", "X", "R", "R²"].includes(declared) ? "" : ` ${unitText(declared.replace(/^1/, ""), page)}`;

/** "2026-01-01 09:30:00", or the date alone at midnight. @param {number | string} time */
export function timeText(time) {
  const text = new Date(time).toISOString();
  return text.endsWith("T00:00:00.000Z") ? text.slice(0, 10) : text.slice(0, 19).replace("T", " ");
}
