/** Numbers, units and times as text. Times are in the chosen zone, so text with a time is made again on `redraw`. */
import { clockOfPage, zoneFor } from "./zones.js";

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
  if (low === undefined && high === undefined && Number.isInteger(value / scale))
    return { value: rounded(value / scale, 1), interval: "" };
  const size = Math.abs(value);
  const reaches = [value - (low ?? value), (high ?? value) - value].filter((reach) => reach > 0);
  const [near, far] = [Math.min(...reaches), Math.max(...reaches)];
  // An end that all but touches the value, as a bound of 0 does, earns neither number more digits.
  const resolution =
    reaches.length === 0 ? size / 100 : Math.max(near / 4, Math.min(far / 400, size / 100), size / 1e9);
  /** @param {number} number */
  const text = (number) => rounded(number / scale, Math.max(resolution, Math.abs(number - value) / 400) / scale);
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

/** @param {string} unit a word such as "day", or a symbol such as "s" */
const plural = (unit) => (/^(step|second|minute|hour|day|week|month|year)$/.test(unit) ? `${unit}s` : unit);

/** The unit in which a length of time reads best, and its size. @param {number} length @param {string} unit @returns {[string, number]} */
export function timeUnitFor(length, unit) {
  if (unit !== "s") return [plural(unit), 1];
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
  if (declared === "T") return plural(row.unit);
  /** @type {Record<string, string>} */
  const units = { X: names[transform], T: row.unit, R: row.relative?.value ? "log return" : "change" };
  return declared.replace(/[XTR]/g, (letter) => units[letter]);
}

/** The unit as it follows a number. @param {string} declared @param {SeriesPage} page */
export const suffixOf = (declared, page) =>
  ["", "X", "R", "R²"].includes(declared) ? "" : ` ${unitText(declared.replace(/^1/, ""), page)}`;

/** @param {number | string} time */
const millisecondsOf = (time) => new Date(time).getTime();

/** A daily series gives each date as midnight UTC, which no zone may move. @param {number} time @param {Clock} clock */
const isDate = (time, clock) => Boolean(clock.dated) && time % DAY === 0;

/** "2026-01-01 09:30:00", or the date alone if it is one. @param {number | string} time @param {Clock} [clock] */
export function timeText(time, clock = clockOfPage()) {
  const at = millisecondsOf(time);
  if (clock.made_up) return `second ${withCommas(Math.floor(at / 1000))}`;
  if (isDate(at, clock)) return new Date(at).toISOString().slice(0, 10);
  return new Date(at + zoneFor(clock).offsetAt(at)).toISOString().slice(0, 19).replace("T", " ");
}

/** As `timeText`, with the zone's name. @param {number | string} time @param {Clock} [clock] */
export function zonedText(time, clock = clockOfPage()) {
  const text = timeText(time, clock);
  if (clock.made_up) return `${text} of made-up time`;
  return isDate(millisecondsOf(time), clock) ? text : `${text} ${zoneFor(clock).name}`;
}

/** For a list of several series: the zone is named where it is not the page's. @param {number | string} time @param {Clock} clock */
export const listedTime = (time, clock) =>
  zoneFor(clock) === zoneFor() ? timeText(time, clock) : zonedText(time, clock);

/** Says what the page's times are in. */
export const timesNote = () =>
  clockOfPage().made_up ? "The input has no dates, so times are made up." : `Times are in ${zoneFor().name}.`;

/** The title of an axis of time. */
export function timeTitle() {
  const { made_up, dated } = clockOfPage();
  if (made_up) return "made-up time (s), as the input has no dates";
  return dated ? "date" : `time (${zoneFor().name})`;
}

/** What the chosen zone's clocks read at a time, as if that were UTC. For laying out an axis. @param {number} time */
export const toWall = (time) => (clockOfPage().dated ? time : time + zoneFor().offsetAt(time));

/** The inverse of `toWall`. @param {number} wall */
export function fromWall(wall) {
  const guess = 2 * wall - toWall(wall);
  return wall - (toWall(guess) - guess);
}
