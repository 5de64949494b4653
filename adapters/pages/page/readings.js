/** The numbers that head a series, in the overview and on its page. */
import {
  DAY,
  NONE,
  listedTime,
  quantityText,
  rounded,
  sampleText,
  significant,
  spanText,
  timeUnitFor,
} from "./format.js";

/**
 * @typedef {object} Reading
 * @property {string} name a class of style.css
 * @property {string} title
 * @property {(row: Row) => number | undefined} key what it is sorted by
 * @property {(row: Row) => number} [run] only keys of one run are in the same unit
 * @property {(row: Row, context: Context) => {value: string, note: string}} text
 */

/** @param {Quantity | undefined} quantity @param {string} [unit] @param {number} [scale] */
function measured(quantity, unit = "", scale = 1) {
  if (!quantity) return { value: NONE, note: "" };
  const { value, interval } = quantityText(quantity, scale);
  return { value: `${value} ${unit}`.trim(), note: interval };
}

/** The forecast over a year, or else the window's volatility over one. @param {Row} row @returns {Annual | undefined} */
function annualOf({ annual, relative, day_assumed, realized_annual }) {
  if (!annual) return realized_annual;
  return { ...annual, relative: Boolean(relative?.value), assumed: day_assumed ? "day" : undefined };
}

/** Per root of its own unit, if that has no known length. @param {Row} row */
function volatilityText(row) {
  const annual = annualOf(row);
  if (!annual) return measured(row.realized_vol, `/√${row.unit}`);
  const { value, interval } = quantityText(annual, annual.relative ? 0.01 : 1);
  const assumption = annual.assumed && { day: "if it never closes", year: "over 252 days" }[annual.assumed];
  return {
    value: `${value}${annual.relative ? "%" : ""} a year`,
    note: [interval, assumption].filter(Boolean).join(", "),
  };
}

/** Percentages, then amounts a year, then the rest. @param {Row} row */
function volatilityRun(row) {
  const annual = annualOf(row);
  if (!annual) return 2;
  return annual.relative ? 0 : 1;
}

/** The time of day alone, if that is of the last half day. @param {string} time @param {Row} row @param {Context} context */
function recentTime(time, row, { now = 0 }) {
  const text = listedTime(time, row);
  return Math.abs(now - Date.parse(time)) < DAY / 2 ? text.replace(/^\S{10} /, "") : text;
}

/** @param {Row} row */
const lastOf = (row) => row.mark?.last ?? row.last ?? undefined;

/** @param {Row} row @param {Context} context */
function stretchText(row, context) {
  const { mark, z, window_z } = row;
  if (mark?.z !== undefined)
    return { value: rounded(mark.z, 0.01), note: `marked ${recentTime(mark.time, row, context)}` };
  return z || !window_z ? measured(z) : { value: `(${rounded(window_z.value, 0.01)})`, note: "in the window" };
}

/** As the terminal ranks: by z, then those with none by window_z, and the rest by volatility. @param {Row} row */
function stretchOf(row) {
  const z = row.mark?.z ?? row.z?.value;
  if (z !== undefined) return { run: 0, size: Math.abs(z) };
  if (row.window_z) return { run: 1, size: Math.abs(row.window_z.value) };
  return { run: 2 + volatilityRun(row), size: row.annual?.value };
}

/** @type {Reading[]} */
const READINGS = [
  {
    name: "last",
    title: "Last",
    key: lastOf,
    text(row) {
      const last = lastOf(row);
      return { value: last === undefined ? NONE : sampleText(last), note: row.mark ? "marked" : "" };
    },
  },
  {
    name: "half-life",
    title: "Half-life",
    key: (row) => row.half_life && row.half_life.value * (row.unit_seconds ?? 1),
    run: (row) => (row.unit_seconds ? 0 : 1),
    text: (row) => measured(row.half_life, ...timeUnitFor(row.half_life?.value ?? 1, row.unit)),
  },
  {
    name: "z",
    title: "z-score",
    key: (row) => stretchOf(row).size,
    run: (row) => stretchOf(row).run,
    text: stretchText,
  },
  {
    name: "p-value",
    title: "p-value",
    key: (row) => row.p_value?.value,
    text: ({ p_value }) => ({ value: p_value ? significant(p_value.value, 2) : NONE, note: "" }),
  },
  {
    name: "volatility",
    title: "Volatility",
    key: (row) => (annualOf(row) ?? row.realized_vol)?.value,
    run: volatilityRun,
    text: volatilityText,
  },
  { name: "hurst", title: "H", key: (row) => row.hurst?.value, text: (row) => measured(row.hurst) },
  {
    name: "age",
    title: "Age",
    key: (row) => row.received && -row.received,
    text: (row, context) => ({
      value: spanText(((context.now ?? 0) - (row.received ?? 0)) / 1000),
      note: recentTime(row.mark?.time ?? row.as_of, row, context),
    }),
  },
];

/** H and the p-value are left out where no fit gives them, and the age from a report. @param {Row[]} rows */
export function readingsFor(rows) {
  const optional = ["p-value", "hurst", "age"];
  return READINGS.filter(({ name, key }) => !optional.includes(name) || rows.some((row) => key(row) !== undefined));
}
