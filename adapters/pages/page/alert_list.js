/** The alerts that a page knows, and how those of one outage become one. */
import { counted, sentence } from "./format.js";

/** Of outages and of other alerts each, so that neither kind pushes out the other. */
const MOST_KEPT = 20_000;
/** Symbols fall silent each after its own patience, so one outage takes a while to show. */
const OUTAGE_GAP_MS = 10_000;

/** @param {Alert} alert */
export const isOutage = ({ kind }) => kind === "stale" || kind === "feed";

/** With a capital, unless it begins with its symbol. @param {Alert} alert */
export const alertText = ({ text, symbol }) => (symbol === undefined ? sentence(text) : text);

/** @param {Alert} alert */
const keyOf = ({ kind, series }) => `${kind} ${series}`;

/**
 * Each group is one alert, or all those of one outage that began or ended together. Both levels keep the given order.
 * @param {Alert[]} alerts
 */
export function groupOutages(alerts) {
  /** @type {Alert[][]} */
  const groups = [];
  /** @type {Record<string, {alerts: Alert[], keys: Set<string>, time: number} | undefined>} */
  const open = {};
  for (const alert of alerts) {
    if (!isOutage(alert)) {
      groups.push([alert]);
      continue;
    }
    const time = Date.parse(alert.time);
    let outage = open[alert.state];
    if (!outage || Math.abs(time - outage.time) > OUTAGE_GAP_MS || outage.keys.has(keyOf(alert))) {
      outage = { alerts: [], keys: new Set(), time };
      open[alert.state] = outage;
      groups.push(outage.alerts);
    }
    outage.alerts.push(alert);
    outage.keys.add(keyOf(alert));
    outage.time = time;
  }
  return groups;
}

/** @param {Alert[]} outage */
export function outageText(outage) {
  const NAMED = 3;
  const feeds = outage.filter(({ kind }) => kind === "feed").map(({ series }) => series);
  const series = outage.filter(({ kind }) => kind === "stale").map(({ series }) => series);
  const others = series.length > NAMED ? ` and ${counted(series.length - NAMED, "other")}` : "";
  const subjects = [
    feeds.length > 0 && `the ${feeds.length > 1 ? "feeds" : "feed"} ${feeds.join(", ")}`,
    series.length > 0 && `the series ${series.slice(-NAMED).join(", ")}${others}`,
  ];
  const verb = outage[0].state === "on" ? "fell silent" : "no longer silent";
  return sentence(`${verb}: ${subjects.filter(Boolean).join("; ")}`);
}

export class AlertList {
  /** @type {Alert[]} Newest first. */
  recent = [];
  /** @type {Map<string, Alert>} Oldest first. */
  #active = new Map();
  /** How many there have been, and how many are on, whether or not they are listed. */
  sent = 0;
  activeCount = 0;
  /** @type {Record<string, number>} */
  fired = {};

  /** Newest first. */
  get active() {
    return [...this.#active.values()].reverse();
  }

  /** @param {AlertSummary} summary @param {boolean} whole if not, it has at least the alerts since the last */
  take(summary, whole) {
    const fresh = summary.sent - this.sent;
    if (whole || fresh > summary.recent.length) this.#replace(summary);
    else if (fresh > 0) this.#add(summary.recent.slice(0, fresh));
    if (summary.active.length === summary.active_count) this.#replaceActive(summary.active);
    this.sent = summary.sent;
    this.activeCount = summary.active_count;
    this.fired = summary.fired;
  }

  /** @param {AlertSummary} summary */
  #replace({ recent, active }) {
    this.recent = inOrder(recent);
    this.#replaceActive(active);
  }

  /** @param {Alert[]} active newest first */
  #replaceActive(active) {
    const oldestFirst = inOrder(active).reverse();
    this.#active = new Map(oldestFirst.map((alert) => [keyOf(alert), alert]));
  }

  /** @param {Alert[]} alerts */
  #add(alerts) {
    const ordered = inOrder(alerts);
    for (const alert of ordered.toReversed()) {
      this.#active.delete(keyOf(alert));
      if (alert.state === "on") this.#active.set(keyOf(alert), alert);
    }
    const kept = [0, 0];
    this.recent = [...ordered, ...this.recent].filter((alert) => ++kept[Number(isOutage(alert))] <= MOST_KEPT);
  }
}

/** A restart restores alerts series by series, so those go by their times. @param {Alert[]} alerts newest first */
function inOrder(alerts) {
  const restored = alerts.filter((alert) => alert.restored);
  restored.sort((first, second) => Date.parse(second.time) - Date.parse(first.time));
  return [...alerts.filter((alert) => !alert.restored), ...restored];
}
