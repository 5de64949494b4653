/** The zone in which times are shown: the market's, the reader's or UTC. */

/** @typedef {"market" | "reader" | "utc"} ZoneChoice */
/** @typedef {{name: string, offsetAt: (time: number) => number}} Zone Offsets are in milliseconds. */

/** @type {Zone} */
const UTC = { name: "UTC", offsetAt: () => 0 };
const READERS_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {Map<string, Zone>} */
const zones = new Map([["UTC", UTC]]);
/** @type {(() => void)[]} */
const watchers = [];
/** @type {ZoneChoice} */
let choice = "market";
/** @type {Clock} */
let pageClock = {};

/** Of a text such as "UTC-5", "+05:30" or "GMT-04:56:02". @param {string} text */
function offsetIn(text) {
  const found = /^(?:UTC|GMT)?([+-])(\d\d??)(?::?(\d\d))?(?::(\d\d))?$/i.exec(text);
  if (!found) return undefined;
  const [hours, minutes, seconds] = found.slice(2).map((part) => Number(part ?? 0));
  return (found[1] === "-" ? -1000 : 1000) * (3600 * hours + 60 * minutes + seconds);
}

/** A zone that the browser does not know gives UTC, under that name. @param {string} name @returns {Zone} */
function loadZone(name) {
  const fixed = offsetIn(name);
  if (fixed !== undefined) return { name: name.replace(/^(?=[+-])/, "UTC"), offsetAt: () => fixed };
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
    return { name, offsetAt: (time) => offsetIn(format.format(time).replace(/.*\s/, "")) ?? 0 };
  } catch {
    return UTC;
  }
}

/** @param {Clock} [clock] @param {ZoneChoice} [chosen] */
export function zoneFor(clock = pageClock, chosen = choice) {
  const name = { market: clock.zone ?? "UTC", reader: READERS_ZONE, utc: "UTC" }[chosen];
  const zone = zones.get(name) ?? loadZone(name);
  zones.set(name, zone);
  return zone;
}

/** That of the series which the page shows, or of most of them. */
export const clockOfPage = () => pageClock;

/** Call it before drawing a view. A row is a clock. @param {Clock} clock */
export function useClock({ zone, dated, made_up }) {
  const changed = zone !== pageClock.zone || made_up !== pageClock.made_up;
  pageClock = { zone, dated, made_up };
  if (changed) dispatchEvent(new Event("clockchange"));
}

/** @param {ZoneChoice} chosen */
export function chooseZone(chosen) {
  choice = chosen;
  for (const watcher of watchers) watcher();
}

/** @param {() => void} watcher is called when the reader has chosen another zone */
export const watchZone = (watcher) => watchers.push(watcher);
