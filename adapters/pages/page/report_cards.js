/** What the reports of a backtest and of a scan for pairs share. */
import { card, el } from "./dom.js";

/** The data that stands in the page's own file. */
export const reportData = () => JSON.parse(document.getElementById("report")?.textContent ?? "");

/** @param {string[]} lines */
export const factItems = (lines) => lines.map((line) => el("li", "", line));

/** @param {ReportFacts} report */
export const versionNote = ({ version }) => el("span", "note connection", `version ${version}`);

/** @param {ReportFacts} report */
export const leftOutCard = ({ left_out }) =>
  left_out.length > 0 && card("Left out", el("ul", "left-out", ...factItems(left_out)));

/** The settings as they were resolved, and the command and files that make the report again. @param {ReportFacts} report */
export function settingsCard({ settings, recipe }) {
  const resolved = settings.map((line) => line.replace(/^settings: ?/, ""));
  const made = card(
    "Settings",
    el("ul", "facts", ...factItems(resolved)),
    el("p", "note", "To make it again, run this beside the input. What it does not give has its default."),
    el("pre", "", recipe.command),
    ...recipe.files.flatMap(({ name, text }) => [el("p", "note", name), el("pre", "", text)]),
  );
  made.classList.add("recipe");
  return made;
}
