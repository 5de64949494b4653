/** A backtest's page, whose data stands in the same file. */
import { seriesInAddress } from "./address.js";
import { AlertPanel } from "./alert_panel.js";
import { card, el, refill } from "./dom.js";
import { Figures } from "./figure.js";
import { timeText, timesNote, zonedText } from "./format.js";
import { factItems, leftOutCard, reportData, settingsCard, versionNote } from "./report_cards.js";
import { breachesTable, calibrationFigures, scoresTable, sweepAnswer } from "./scores_view.js";
import { SeriesTable } from "./series_table.js";
import { SeriesView } from "./series_view.js";
import { startShell } from "./shell.js";

/** @type {BacktestReport} */
const report = reportData();
const context = { glossary: report.glossary };
const pages = new Map(report.pages.map((page) => [page.row.series, page]));
const scores = report.scores.rows;
const swept = scores.length > 1;
const scoresCard = scoresTable(report.scores);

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
const lead = el("p", "note");
const input = el("ul", "facts");
const scope = el("p", "note scope");

function drawOverview() {
  refill(lead, `The table holds the closing estimates. A series' name leads to its history. ${timesNote()}`);
  const extent = report.extent ? [`from ${timeText(report.extent[0])} to ${zonedText(report.extent[1])}`] : [];
  refill(input, ...factItems([...report.input, ...extent]));
  calibration.show(calibrationFigures(scores));
}

/** @param {string} series */
function showSeries(series) {
  const page = pages.get(series);
  refill(
    scope,
    swept && `This is of ${report.variant}. `,
    page?.outline && "To save space, this series has only its main histories. --symbols gives it in detail.",
  );
  scope.hidden = scope.textContent === "";
  if (page) view.show(page, context);
  else view.say(series, "This report has no page for a series of this name.");
}

startShell({
  title: report.title,
  status: versionNote(report),
  overview: el(
    "div",
    "stack",
    el("div", "series-head", el("h1", "", "Backtest report"), lead),
    swept && el("p", "answer", sweepAnswer(report)),
    swept && scoresCard,
    el("div", "pair", card("Input", input), settingsCard(report)),
    leftOutCard(report),
    el(
      "div",
      "with-side",
      el("div", "stack", table.element, !swept && scoresCard, breachesTable(scores), calibration.element),
      alerts.element,
    ),
  ),
  series: el("div", "stack", scope, view.element),
  onNavigate() {
    const series = seriesInAddress();
    if (series !== null) return showSeries(series);
    table.draw(context);
    drawOverview();
  },
  redraw() {
    if (table.element.isConnected) drawOverview();
    view.draw();
  },
});
