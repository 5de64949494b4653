/** A backtest's page, whose data stands in the same file. */
import { seriesInAddress } from "./address.js";
import { AlertPanel } from "./alert_panel.js";
import { card, el } from "./dom.js";
import { Figures } from "./figure.js";
import { timeText } from "./format.js";
import { breachesTable, calibrationFigure, scoresTable } from "./scores_view.js";
import { SeriesTable } from "./series_table.js";
import { SeriesView } from "./series_view.js";
import { startShell } from "./shell.js";

/** @type {BacktestReport} */
const report = JSON.parse(document.getElementById("report")?.textContent ?? "");
const context = { glossary: report.glossary };
const pages = new Map(report.pages.map((page) => [page.row.series, page]));
const scores = report.scores.rows;
const scoresCard = scoresTable(scores, report.scores.terms);
const breachesCard = breachesTable(scores);

const table = new SeriesTable((series) => pages.has(series));
table.take(report.rows, []);
table.draw(context);
const alerts = new AlertPanel(
  (series) => pages.has(series),
  (series) => table.find(series),
);
alerts.show(report.alerts);
const view = new SeriesView();
const calibration = new Figures("curves");

/** @param {string} title @param {string[]} lines */
const facts = (title, lines) =>
  lines.length > 0 && card(title, el("ul", "facts", ...lines.map((line) => el("li", "", line))));

/** A line, if there are any pages. */
function timeSpan() {
  const times = report.pages.flatMap(({ solves, samples }) => [...samples.time.slice(0, 1), ...solves.time]);
  return times.length > 0 ? [`from ${timeText(Math.min(...times))} to ${timeText(Math.max(...times))}`] : [];
}

function redraw() {
  if (calibration.element.isConnected) calibration.show([calibrationFigure(scores)]);
  view.draw();
}

startShell({
  title: report.title,
  status: el("span", "note connection", `version ${report.version}`),
  overview: el(
    "div",
    "stack",
    el(
      "div",
      "series-head",
      el("h1", "", "Backtest report"),
      el(
        "p",
        "note",
        "The table holds the closing estimates. A series' name leads to its history.",
        report.variant !== "" && ` All but the scores are of ${report.variant}.`,
      ),
    ),
    el(
      "div",
      "pair",
      facts("Input", [...report.input, ...timeSpan()]),
      facts(
        "Settings",
        report.settings.map((line) => line.replace(/^settings: ?/, "")),
      ),
    ),
    el(
      "div",
      "with-side",
      el("div", "stack", table.element, scoresCard, breachesCard, calibration.element),
      alerts.element,
    ),
    facts("Left out", report.left_out),
  ),
  series: view.element,
  onNavigate() {
    const series = seriesInAddress();
    const page = pages.get(series ?? "");
    if (page) view.show(page, context);
    else if (series === null) redraw();
    else view.say(series, "This report has no page for a series of this name.");
  },
  redraw,
});
