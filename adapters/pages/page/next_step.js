/** What a dashboard with no series says. */
import { el } from "./dom.js";
import { counted } from "./format.js";

const USUAL_FEED = "tcp://127.0.0.1:5555";

/** The command that sends a file to this feed. @param {DaemonStatus["feeds"][number]} feed */
function publishCommand({ endpoint, bound }) {
  const local = endpoint.replace(/\/\/(\*|0\.0\.0\.0):/, "//127.0.0.1:");
  const address = /^[\w:/.-]+$/.test(local) ? local : `'${local.replaceAll("'", "'\\''")}'`;
  const flag = bound ? ` --connect ${address}` : local === USUAL_FEED ? "" : ` --bind ${address}`;
  return `tickfit publish ticks.csv --speed 60${flag}`;
}

/** The contents of a card. @param {Update} update */
export function nextStep({ warming, status: { ticks, feeds } }) {
  /** @param {string} title @param {string} text @param {string} [commands] */
  const advice = (title, text, commands) => [
    el("h2", "", title),
    el("p", "", text),
    commands && el("pre", "", commands),
  ];
  if (warming) return advice("Warming up", "The daemon is filling its windows. The series appear when it has done.");
  if (ticks > 0) {
    return advice(
      "No estimate yet",
      `The daemon has had ${counted(ticks, "tick")}. A series appears with its first solve, after as many steps as --every says. If ticks are being skipped, Feeds says why.`,
    );
  }
  return advice(
    "No tick has come yet",
    "Start your publisher, or send the daemon a simulated recording from another terminal:",
    ["tickfit simulate ou -o ticks.csv", ...feeds.slice(0, 1).map(publishCommand)].join("\n"),
  );
}
