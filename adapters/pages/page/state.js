/** How an estimate stands, in plain words. */
import { el } from "./dom.js";
import { sentence, withCommas } from "./format.js";

/** @param {string} word */
export const spoken = (word) => word.replaceAll("_", " ");

/** A class of style.css. @param {Outcome} outcome */
function toneOf({ status, verdict }) {
  if (status !== "ok") return status === "warming" ? "warming" : "unanswered";
  return verdict === "reverting" ? "reverting" : "plain";
}

/** @param {Outcome} outcome @param {Glossary} glossary */
export function stateOf(outcome, glossary) {
  const { status, verdict, n } = outcome;
  const word = verdict ?? status;
  const why = sentence(outcome.why ?? glossary[word] ?? "");
  return { word, tone: toneOf(outcome), why: status === "warming" ? `${why}; it has ${withCommas(n)}` : why };
}

/** @param {Row} row @param {Context} context */
const isStale = (row, { allFeedsStale }) => Boolean(allFeedsStale) || row.alerts.includes("stale");

/** @param {Row} row @param {Context} context */
export const toneOfRow = (row, context) => (isStale(row, context) ? "stale" : toneOf(row));

/** A stale series keeps its last verdict, in grey. @param {Row} row @param {Context} context */
export function stateOfRow(row, context) {
  const state = stateOf(row, context.glossary);
  if (!isStale(row, context)) return { ...state, stale: false };
  return { word: state.word, tone: "plain", why: sentence(context.glossary.STALE ?? ""), stale: true };
}

/** @param {{word: string, tone: string, stale?: boolean}} state */
export function badge({ word, tone, stale }) {
  const own = el("span", `badge ${tone}`, spoken(word));
  return stale ? el("span", "", own, el("span", "badge stale", "stale")) : own;
}

/** Those that the state does not already tell. @param {Row} row */
export const otherAlerts = (row) => row.alerts.filter((kind) => kind !== "stale" && kind !== "reversion");

/** @param {Row} row */
export function alertBadges(row) {
  const directions = new Map(Object.entries(row.directions ?? {}));
  return otherAlerts(row).map((kind) => el("span", `badge alert ${directions.get(kind) ?? ""}`, kind));
}

/** @param {Outcome} outcome @param {Glossary} glossary */
export function caveats({ flags }, glossary) {
  const explained = flags.filter((flag) => flag in glossary);
  return el(
    "ul",
    "caveats",
    ...explained.map((flag) => el("li", "", el("b", "", `${spoken(flag)}: `), glossary[flag])),
  );
}
