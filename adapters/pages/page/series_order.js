/** Which series the overview lists, and in what order. */
import { otherAlerts } from "./state.js";

/** @typedef {{row: Row, tone: string}} Entry */
/** @typedef {{name: string, sign: number}} Order */

const TONES = ["reverting", "plain", "warming", "unanswered", "stale"];

/** The most stretched first. @type {Order} */
export const USUAL_ORDER = { name: "z", sign: -1 };

/** By the word in the address. @type {Map<string, {title: string, passes: (entry: Entry) => boolean}>} */
export const FILTERS = new Map([
  ["", { title: "All", passes: (/** @type {Entry} */ _) => true }],
  ["reverting", { title: "Reverting", passes: ({ row }) => row.verdict === "reverting" }],
  ["alerting", { title: "Alerting", passes: ({ row }) => otherAlerts(row).length > 0 }],
  ["stale", { title: "Stale", passes: ({ tone }) => tone === "stale" }],
  ["no-answer", { title: "No answer", passes: ({ row }) => row.status !== "ok" }],
]);

/** As the address has it: a column's name, after a minus sign if it descends. @param {Order} order */
export const orderText = ({ name, sign }) =>
  name === USUAL_ORDER.name && sign === USUAL_ORDER.sign ? "" : `${sign < 0 ? "-" : ""}${name}`;

/** @param {string} text @param {{name: string}[]} columns @returns {Order} */
export function orderIn(text, columns) {
  const name = text.replace(/^-/, "");
  return columns.some((column) => column.name === name) ? { name, sign: name === text ? 1 : -1 } : USUAL_ORDER;
}

/**
 * Numbers that cannot be compared, such as seconds and steps, stay in separate runs. Rows with no number come last
 * either way, and of those the ones with alerts come first.
 * @param {Entry[]} entries in order of name
 * @param {Order} order
 * @param {import("./readings.js").Reading[]} readings
 */
export function sortedRows(entries, { name, sign }, readings) {
  const reading = readings.find((each) => each.name === name);
  const keyed = entries.map(({ row, tone }, place) => {
    const key = reading ? reading.key(row) : name === "state" ? TONES.indexOf(tone) : place;
    if (key === undefined) return { row, run: Number.MAX_VALUE, key: -otherAlerts(row).length };
    return { row, run: reading?.run?.(row) ?? 0, key: sign * key };
  });
  return keyed.sort((first, second) => first.run - second.run || first.key - second.key).map(({ row }) => row);
}
