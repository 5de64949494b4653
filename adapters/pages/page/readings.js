/** The numbers that head a series, in the overview and on its page. */
import { NONE, quantityText, sampleText, spanText, timeText, timeUnitFor } from "./format.js";

/**
 * @typedef {object} Reading
 * @property {string} name a class of style.css
 * @property {string} title
 * @property {(row: Row) => number | undefined} key what it is sorted by
 * @property {(row: Row, context: Context) => {value: string, note: string}} text
 */

/** @param {Quantity | undefined} quantity @param {string} [unit] @param {number} [scale] */
function measured(quantity, unit = "", scale = 1) {
  if (!quantity) return { value: NONE, note: "" };
  const { value, interval } = quantityText(quantity, scale);
  return { value: `${value} ${unit}`.trim(), note: interval };
}

/** The forecast over a year, or else the window's volatility. @param {Row} row */
function volatilityText({ annual, relative, day_assumed, realized_vol, unit }) {
  if (!annual) return measured(realized_vol, `/√${unit}`);
  const { value, interval } = quantityText(annual, relative?.value ? 0.01 : 1);
  return {
    value: `${value}${relative?.value ? "%" : ""} a year`,
    note: `${interval}${day_assumed ? ", if it never closes" : ""}`,
  };
}

/** @type {Reading[]} */
const READINGS = [
  {
    name: "last",
    title: "Last",
    key: (row) => row.last ?? undefined,
    text: (row) => ({ value: row.last === null ? NONE : sampleText(row.last), note: "" }),
  },
  {
    name: "half-life",
    title: "Half-life",
    key: (row) => row.half_life?.value,
    text: (row) => measured(row.half_life, ...timeUnitFor(row.half_life?.value ?? 1, row.unit)),
  },
  { name: "z", title: "z-score", key: (row) => row.z?.value, text: (row) => measured(row.z) },
  {
    name: "volatility",
    title: "Volatility",
    key: (row) => (row.annual ?? row.realized_vol)?.value,
    text: volatilityText,
  },
  { name: "hurst", title: "H", key: (row) => row.hurst?.value, text: (row) => measured(row.hurst) },
  {
    name: "age",
    title: "Age",
    key: (row) => row.received && -row.received,
    text: ({ received = 0, as_of }, { now = 0 }) => ({
      value: spanText((now - received) / 1000),
      note: timeText(as_of).replace(/.* /, ""),
    }),
  },
];

/** H is left out where no fit gives it, and the age from a report. @param {Row[]} rows */
export function readingsFor(rows) {
  const optional = ["hurst", "age"];
  return READINGS.filter(({ name, key }) => !optional.includes(name) || rows.some((row) => key(row) !== undefined));
}
