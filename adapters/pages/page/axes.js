/** Where an axis begins and ends, and where its ticks fall. */
import { DAY, MINUTE, fromWall, rounded, toWall } from "./format.js";
import { clockOfPage } from "./zones.js";

/** @typedef {{value: number, label: string}} Tick */

/** @param {Column[]} columns */
export function sortedNumbers(columns) {
  return Float64Array.from(columns.flat().filter((value) => value !== null)).sort();
}

/** @param {ArrayLike<number>} sorted @param {number} share */
export const quantile = (sorted, share) => sorted[Math.round(share * (sorted.length - 1))];

/** The place of the value nearest to `wanted`. @param {number[]} values @param {number} wanted */
export function nearest(values, wanted) {
  return values.reduce((best, value, i) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? i : best), 0);
}

/** The part of a layer in a range, with the point on either side. @param {Layer} layer @param {Extent} range @returns {Layer} */
export function within(layer, { min, max }) {
  const first = layer.x.findLastIndex((x) => x <= min);
  const last = layer.x.findIndex((x) => x >= max);
  const ends = [Math.max(0, first), last < 0 ? layer.x.length : last + 1];
  const [y, low, high] = [layer.y, layer.low, layer.high].map((column) => column?.slice(...ends));
  return { ...layer, x: layer.x.slice(...ends), y, low, high };
}

/**
 * An axis that holds every value of the lines, and as much of the bands as does not flatten them. It is logarithmic
 * if a few large values would flatten the rest.
 * @param {Axis} axis
 * @param {Layer[]} layers
 * @returns {Axis}
 */
export function fittedAxis(axis, layers) {
  const lines = sortedNumbers(layers.map((layer) => layer.y ?? []));
  if (lines.length === 0) return axis;
  const [least, most] = [lines[0], lines[lines.length - 1]];
  const log = least > 0 && most > 20 * quantile(lines, 0.5) && most < 1e12 * least;
  if (log) return { ...axis, title: `${axis.title}, log scale`, log, min: least / 1.5, max: most * 1.5 };
  const ends = sortedNumbers(layers.flatMap((layer) => [layer.low ?? [], layer.high ?? []]));
  if (ends.length === 0) return axis;
  const [low, high] = [Math.min(least, quantile(ends, 0.25)), Math.max(most, quantile(ends, 0.75))];
  const reach = (high - low) / 2;
  const min = Math.min(least, Math.max(ends[0], low - reach));
  return { ...axis, min, max: Math.max(most, Math.min(ends[ends.length - 1], high + reach)) };
}

/** @param {Axis} axis @param {Column[]} columns @param {number} margin as a share of the range */
export function rangeOf(axis, columns, margin) {
  let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const column of columns) {
    for (const value of column) {
      if (value !== null) [min, max] = [Math.min(min, value), Math.max(max, value)];
    }
  }
  if (min > max) [min, max] = [0, 1];
  [min, max] = [axis.min ?? min, axis.max ?? max];
  if (axis.log) return { min: min / 1.2, max: max * 1.2 };
  const room = max > min ? margin * (max - min) : axis.time ? MINUTE : Math.abs(max) / 100 || 1;
  return { min: min === 0 && axis.min === 0 ? 0 : min - room, max: max + room };
}

/** @param {number} min @param {number} max @param {number} step */
function multiples(min, max, step) {
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.max(0, Math.floor(max / step) - first + 1) }, (_, i) => (first + i) * step);
}

/** The least of 1, 2 or 5 times a power of ten that is at least `size`. @param {number} size */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/** @param {number} min @param {number} max @param {number} most @returns {Tick[]} */
function timeTicks(min, max, most) {
  const least = (max - min) / most;
  /** @param {number[]} times @param {number} from @param {number} to */
  const labelled = (times, from, to) =>
    times.map((value) => ({ value, label: new Date(value).toISOString().slice(from, to) }));
  if (least > 14 * DAY) {
    const month = 30.44 * DAY;
    const months = [1, 2, 3, 6, 12].find((count) => count * month >= least) ?? 12 * roundStep(least / month / 12);
    const [first, last] = [min, max].map((time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth());
    const starts = multiples(first, last, months).map((count) => Date.UTC(Math.floor(count / 12), count % 12));
    return labelled(
      starts.filter((time) => time >= min),
      0,
      months < 12 ? 7 : 4,
    );
  }
  if (least <= 500) return labelled(multiples(min, max, roundStep(Math.max(1, least))), 14, 23);
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];
  const steps = [
    [1, 2, 5, 10, 15, 30].map((n) => n * 1000),
    minutes.map((n) => n * MINUTE),
    [1, 2, 7, 14].map((n) => n * DAY),
  ];
  const step = steps.flat().find((each) => each >= least) ?? DAY;
  return multiples(min, max, step).flatMap((time) =>
    time % DAY === 0
      ? { value: time, label: new Date(time).toUTCString().slice(5, 11) }
      : labelled([time], 11, step < MINUTE ? 19 : 16),
  );
}

/** @param {number} size */
const powerOf = (size) => Math.floor(Math.log10(size) + 1e-9);

/** All have the same decimals, and the same power of ten if they need one. @param {number[]} values @param {number} step @returns {Tick[]} */
function evenTicks(values, step) {
  const largest = Math.max(step, ...values.map(Math.abs));
  const power = largest < 1e-3 || largest >= 1e9 ? powerOf(largest) : 0;
  const decimals = Math.min(20, Math.max(0, power - powerOf(step)));
  return values.map((value) => {
    const digits = (value / 10 ** power).toFixed(decimals).replace("-", "−");
    return { value, label: power === 0 ? digits : value === 0 ? "0" : `${digits}e${power}` };
  });
}

/** If one needs a power of ten, all get theirs. @param {number[]} values @returns {Tick[]} */
function logTicks(values) {
  const withPowers = values.some((value) => value < 0.99e-4 || value >= 1e7);
  return values.map((value) => ({
    value,
    label: withPowers ? value.toExponential(0).replace("+", "") : value.toFixed(Math.max(0, -powerOf(value))),
  }));
}

/** @param {Axis} axis @param {number} min @param {number} max @param {number} most @returns {Tick[]} */
export function ticksOf(axis, min, max, most) {
  if (axis.labels) return axis.labels.map((label, value) => ({ value, label }));
  if (axis.time && clockOfPage().made_up) {
    const step = roundStep((max - min) / most);
    return multiples(min, max, step).map((value) => ({ value, label: rounded(value / 1000, step / 1000) }));
  }
  if (axis.time)
    return timeTicks(toWall(min), toWall(max), most).map(({ value, label }) => ({ value: fromWall(value), label }));
  if (axis.log) {
    const decades = Math.log10(max / min);
    const powers = multiples(Math.floor(Math.log10(min)), Math.log10(max), Math.ceil(decades / most));
    const factors = 3 * decades <= most ? [1, 2, 5] : [1];
    const values = powers.flatMap((power) => factors.map((factor) => factor * 10 ** power));
    return logTicks(values.filter((value) => value >= min && value <= max));
  }
  const step = roundStep((max - min) / most);
  return evenTicks(multiples(min, max, step), step);
}
