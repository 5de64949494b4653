/** How an estimate stands, in plain words. */
import { el } from "./dom.js";
import { sentence, withCommas } from "./format.js";

/** @param {string} word */
export const spoken = (word) => word.replaceAll("_", " ");

/** The tone is a class of style.css. @param {Outcome} outcome @param {Glossary} glossary */
export function stateOf({ status, verdict, n, why: own }, glossary) {
  const word = verdict ?? status;
  const why = sentence(own ?? glossary[word] ?? "");
  if (status === "warming") return { word, tone: "warming", why: `${why}; it has ${withCommas(n)}` };
  if (status !== "ok") return { word, tone: "unanswered", why };
  return { word, tone: word === "reverting" ? "reverting" : "plain", why };
}

/** @param {Row} row @param {Context} context */
export function stateOfRow(row, { glossary, allFeedsStale }) {
  if (!allFeedsStale && !row.alerts.includes("stale")) return stateOf(row, glossary);
  return { word: "stale", tone: "stale", why: sentence(glossary.STALE) };
}

/** @param {{word: string, tone: string}} state */
export const badge = ({ word, tone }) => el("span", `badge ${tone}`, spoken(word));

/** Those that the state does not already tell. @param {Row} row */
export const otherAlerts = (row) => row.alerts.filter((kind) => kind !== "stale" && kind !== "reversion");

/** @param {Row} row */
export const alertBadges = (row) => otherAlerts(row).map((kind) => el("span", "badge alert", kind));

/** @param {Outcome} outcome @param {Glossary} glossary */
export function caveats({ flags }, glossary) {
  const explained = flags.filter((flag) => flag in glossary);
  return el(
    "ul",
    "caveats",
    ...explained.map((flag) => el("li", "", el("b", "", `${spoken(flag)}: `), glossary[flag])),
  );
}
