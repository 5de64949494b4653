/** What happened to a series and to one of its fits: the likely answers to "why did this number move?". */
import { quantile, sortedNumbers } from "./axes.js";
import { el } from "./dom.js";
import { counted, quantityText, sentence, significant, spanText, suffixOf, timeText } from "./format.js";
import { spoken } from "./state.js";

/** @typedef {{time: number, what: string, text: string, tone?: string}} Change */

const MOST_SHOWN = 60;
/** These follow the newest sample, so it is no news that they move. */
const FLEETING = /^(z|percentile|surprise|q\d\d)$/;

/** @param {SeriesPage} page @param {Fit} fit @param {Glossary} glossary @returns {Change[]} */
function stateChanges({ solves }, { states }, glossary) {
  return states.slice(1).flatMap(({ at, state, flags }, i) => {
    const [before, time] = [states[i], solves.time[at]];
    const changes = flags
      .filter((flag) => !before.flags.includes(flag))
      .map((flag) => ({ time, what: spoken(flag), text: glossary[flag] ?? "" }));
    for (const flag of before.flags) {
      if (!flags.includes(flag)) changes.push({ time, what: spoken(flag), text: "no longer holds" });
    }
    if (state !== before.state)
      changes.push({ time, what: "state", text: `from ${spoken(before.state)} to ${spoken(state)}` });
    return changes;
  });
}

/** What comes and goes all the time would crowd out the rest. @param {Change[]} changes oldest first */
function newestOfEach(changes) {
  const most = 3;
  return [...new Set(changes.map(({ what }) => what))].flatMap((what) => {
    const all = changes.filter((change) => change.what === what);
    const [oldest, ...rest] = all.slice(-most);
    const earlier = all.length > most ? `, after ${counted(all.length - most, "earlier change")}` : "";
    return [{ ...oldest, text: oldest.text + earlier }, ...rest];
  });
}

/** Each parameter's sharpest change, if it went outside its interval. @param {SeriesPage} page @param {Parameter[]} parameters @returns {Change[]} */
function sharpChanges(page, parameters) {
  return parameters.flatMap(({ name, unit, history: { value, low, high } }) => {
    if (!value || !low || !high || FLEETING.test(name)) return [];
    let sharpest = { excess: 1, changes: /** @type {Change[]} */ ([]) };
    for (let i = 1; i < value.length; ++i) {
      const [from, to, under, over] = [value[i - 1], value[i], low[i - 1], high[i - 1]];
      if (from === null || to === null || under === null || over === null) continue;
      const excess = (to - from) / ((to > from ? over : under) - from);
      if (!(excess > sharpest.excess)) continue;
      const [was, is] = [from, to].map((each) => quantityText({ value: each, low: each + under - from }).value);
      const text = `its sharpest change, from ${was} to ${is}${suffixOf(unit, page)}`;
      sharpest = { excess, changes: [{ time: page.solves.time[i], what: name, text }] };
    }
    return sharpest.changes;
  });
}

/** The window's last few breaks, and its largest moves if they are far from the rest. @param {SeriesPage} page @returns {Change[]} */
function sampleChanges({ samples: { time, values, breaks, window } }) {
  const [farOff, most] = [8, 3];
  const [samples, afterBreak] = [values[0], new Set(breaks)];
  const moves = samples.map((value, i) => ({ i, size: i === 0 || afterBreak.has(i) ? 0 : value - samples[i - 1] }));
  const usual = quantile(
    sortedNumbers([moves.filter(({ size }) => size !== 0).map(({ size }) => Math.abs(size))]),
    0.5,
  );
  /** @param {{i: number, size: number}} move */
  const undone = ({ i, size }) => Math.abs(size + (moves[i + 1]?.size ?? 0)) < Math.abs(size) / 2;
  const wild = moves
    .filter(
      ({ i, size }) =>
        values.length === 1 && time.length === window && Math.abs(size) > farOff * usual && !undone(moves[i - 1]),
    )
    .sort((first, second) => Math.abs(second.size) - Math.abs(first.size));
  return [
    ...breaks.slice(-most).map((i) => ({
      time: time[i],
      what: "break",
      text: `samples resume after ${spanText((time[i] - time[i - 1]) / 1000)}`,
    })),
    ...wild.slice(0, most).map((move) => ({
      time: time[move.i],
      what: undone(move) ? "spike" : "jump",
      text: `a move of ${significant(move.size)}, ${Math.round(Math.abs(move.size) / usual)} times the usual${undone(move) ? ", undone at once" : ""}`,
    })),
  ];
}

/** List items, newest first. @param {SeriesPage} page @param {Fit} fit @param {Parameter[]} parameters @param {Glossary} glossary */
export function changeItems(page, fit, parameters, glossary) {
  /** @type {Change[]} */
  const alerts = page.alerts.map(({ time, kind, state, text }) => ({
    time: Date.parse(time),
    what: `${kind} alert ${state}`,
    text,
    tone: state === "off" ? "" : kind === "reversion" ? "good" : "warn",
  }));
  const changes = [
    ...alerts,
    ...newestOfEach(stateChanges(page, fit, glossary)),
    ...sharpChanges(page, parameters),
    ...sampleChanges(page),
  ];
  if (changes.length === 0) return [el("li", "note", "No alert, break, jump or change of state.")];
  changes.sort((first, second) => second.time - first.time);
  const items = changes
    .slice(0, MOST_SHOWN)
    .map(({ time, what, text, tone }) =>
      el("li", tone, el("div", "head", el("b", "", what), el("time", "note", timeText(time))), sentence(text)),
    );
  return changes.length > MOST_SHOWN
    ? [...items, el("li", "note", `And ${changes.length - MOST_SHOWN} earlier.`)]
    : items;
}
