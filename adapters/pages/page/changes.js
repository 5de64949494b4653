/** What happened to a series and to one of its fits: the likely answers to "why did this number move?". */
import { alertText } from "./alert_list.js";
import { Choice, button, el, refill } from "./dom.js";
import { counted, quantityText, sentence, significant, spanText, suffixOf, timeText, withCommas } from "./format.js";
import { spoken } from "./state.js";

/** @typedef {{time: number, what: string, text: string, tone?: string}} Change */

const SHOWN_AT_FIRST = 100;
const SHOWN_AT_A_CLICK = 1000;
/** These follow the newest sample, so it is no news that they move. */
const FLEETING = /^(z|window_z|percentile|surprise|q\d\d)$/;

/** @param {StateChange} change */
const doubt = (change) => (change.after_missed ? " (or earlier: the solves just before are not on record)" : "");

/** @param {Fit} fit @returns {Change[]} */
function stateChanges({ states }) {
  return states.slice(1).flatMap((now, i) => {
    const text = `From ${spoken(states[i].state)} to ${spoken(now.state)}${doubt(now)}`;
    const tone = now.state === "reverting" ? "good" : "";
    return now.state === states[i].state ? [] : { time: now.time, what: "state", text, tone };
  });
}

/** @param {Fit} fit @param {Glossary} glossary @returns {Change[]} */
function flagChanges({ states, changes }, glossary) {
  return states.slice(1).flatMap((now, i) => {
    const before = states[i];
    if (before.time < changes.whole_from) return [];
    /** @param {string} flag @param {string} text */
    const change = (flag, text) => ({ time: now.time, what: spoken(flag), text: sentence(text) + doubt(now) });
    return [
      ...now.flags.filter((flag) => !before.flags.includes(flag)).map((flag) => change(flag, glossary[flag] ?? "")),
      ...before.flags.filter((flag) => !now.flags.includes(flag)).map((flag) => change(flag, "no longer holds")),
    ];
  });
}

/** @param {SeriesPage} page @returns {Change[]} */
function alertChanges({ alerts }) {
  return alerts.toReversed().map((alert) => ({
    time: Date.parse(alert.session ?? alert.time),
    what: `${alert.kind} alert ${alert.state}`,
    text: alertText(alert) + (alert.restored ? " (it was already on when the daemon started)" : ""),
    tone: alert.state === "off" ? "" : alert.kind === "reversion" ? "good" : "warn",
  }));
}

/** Each parameter's sharpest change, if it went outside its interval. @param {SeriesPage} page @param {Parameter[]} parameters @returns {Change[]} */
function sharpChanges(page, parameters) {
  return parameters.flatMap(({ name, unit, history: { sharpest } }) => {
    if (!sharpest || FLEETING.test(name)) return [];
    const [from, to] = sharpest.values;
    const reach = Math.min(Math.abs(to - from), ...sharpest.values.map((value) => Math.abs(value) || Number.MAX_VALUE));
    const [was, is] = sharpest.values.map((value) => quantityText({ value, low: value - reach / 10 }).value);
    return {
      time: sharpest.time,
      what: name,
      text: `Its sharpest change, from ${was} to ${is}${suffixOf(unit, page)}`,
    };
  });
}

/** The window's breaks, jumps and spikes. @param {SeriesPage} page @returns {Change[]} */
function sampleChanges({ row, samples: { time, values, breaks, jumps, exact_times, covered } }) {
  const about = time.length < covered ? "about " : "";
  return [
    ...breaks.map((i) => ({
      time: time[i],
      what: "break",
      text: `Samples resume after ${about}${spanText((time[i] - time[i - 1]) / 1000)}`,
    })),
    ...jumps.map(({ time, leg, size, times_usual, undone }) => ({
      time,
      what: undone ? "spike" : "jump",
      text: [
        `A move of ${significant(size)}${values.length > 1 ? ` in ${row.legs?.[leg]}` : ""}`,
        `, ${withCommas(Math.round(times_usual))} times the usual`,
        undone ? ", undone at once" : "",
        exact_times ? "" : " (at this time or shortly after)",
      ].join(""),
    })),
  ];
}

/** What the list cannot tell, in sentences. @param {SeriesPage} page @param {Fit} fit @param {Record<string, Change[]>} kinds */
function leftOut({ samples, solves, alerts_left_out, outline }, { changes }, kinds) {
  const [states, flags] = [changes.of_state - kinds.State.length, changes.of_flags - kinds.Flags.length];
  const looked = samples.covered < samples.window ? `newest ${withCommas(samples.covered)} of the ` : "";
  const largest = samples.jumps_found > samples.jumps.length;
  return [
    `${outline ? "Jumps" : "Breaks and jumps"} are those of the ${looked}window's ${counted(samples.window, "sample")}.`,
    largest &&
      `Of ${withCommas(samples.jumps_found)} jumps and spikes, the ${samples.jumps.length} largest are listed.`,
    states > 0 && `Left out: ${counted(states, "earlier change")} of state.`,
    flags > 0 && `Left out: ${counted(flags, "earlier change")} of flags.`,
    ...alerts_left_out.map(
      ({ kind, count, until }) =>
        `Left out: ${withCommas(count)} starts and ends of the ${kind} alert, up to ${timeText(until)}.`,
    ),
    solves.missed > 0 &&
      `Not on record: ${counted(solves.missed, "solve")} from a warm-up, an overload, a crash or a wrong clock.`,
  ].filter((line) => line !== false);
}

/** The changes, newest first, with a choice of their kind. */
export class ChangeList {
  #kind = new Choice(() => this.#draw());
  #list = el("ul", "events");
  #most = SHOWN_AT_FIRST;
  #more = button("", () => {
    this.#most += SHOWN_AT_A_CLICK;
    this.#draw();
  });
  #leftOut = el("p", "note left-out");
  element = el("div", "stack", this.#kind.element, this.#list, this.#more, this.#leftOut);
  /** @type {Record<string, Change[]>} */
  #kinds = {};
  #series = "";

  /** @param {SeriesPage} page @param {Fit} fit @param {Parameter[]} parameters @param {Glossary} glossary */
  show(page, fit, parameters, glossary) {
    if (this.#series !== page.row.series) this.#most = SHOWN_AT_FIRST;
    this.#series = page.row.series;
    const kinds = {
      State: stateChanges(fit),
      Alerts: alertChanges(page),
      Flags: flagChanges(fit, glossary),
      Moves: [...sharpChanges(page, parameters), ...sampleChanges(page)],
    };
    this.#kinds = { All: Object.values(kinds).flat(), ...kinds };
    refill(this.#leftOut, leftOut(page, fit, kinds).join(" "));
    this.#draw();
  }

  #draw() {
    const offered = Object.keys(this.#kinds).filter((kind) => kind === "All" || this.#kinds[kind].length > 0);
    this.#kind.offer(offered, (kind) => `${kind} ${withCommas(this.#kinds[kind].length)}`);
    const changes = this.#kinds[this.#kind.chosen].toReversed().sort((first, second) => second.time - first.time);
    const items = changes
      .slice(0, this.#most)
      .map(({ time, what, text, tone }) =>
        el("li", tone, el("div", "head", el("b", "", what), el("time", "note", timeText(time))), text),
      );
    refill(this.#list, ...items, items.length === 0 && el("li", "note", "No alert, break, jump or change of state."));
    const earlier = changes.length - items.length;
    this.#more.hidden = earlier === 0;
    refill(this.#more, `Show earlier changes (${withCommas(earlier)})`);
  }
}
