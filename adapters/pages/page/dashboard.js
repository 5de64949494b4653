/** The live page. */
import { AlertPanel } from "./alert_panel.js";
import { follow } from "./connection.js";
import { el, refill } from "./dom.js";
import { sentence, timeText } from "./format.js";
import { HealthPanel } from "./health_panel.js";
import { SeriesTable } from "./series_table.js";
import { SeriesView } from "./series_view.js";
import { seriesInAddress, startShell } from "./shell.js";

const table = new SeriesTable(() => true);
const alerts = new AlertPanel((series) => table.names.includes(series));
const health = new HealthPanel();
const view = new SeriesView();
const status = el("span", "badge warming connection", "connecting");
const banner = el("div", "banner");
banner.role = "alert";

/** @type {Context} */
const context = { glossary: {} };
/** @type {AbortController | undefined} */
let fetching;

/** If this fails, the page stays as it is until the next update tries again. */
async function fetchSeries() {
  const series = seriesInAddress();
  if (series === null || fetching || context.now === undefined) return;
  if (!table.names.includes(series)) return view.say(series, "No series of this name has had an estimate.");
  const request = new AbortController();
  fetching = request;
  const page = await fetch(`api/series?${new URLSearchParams({ series })}`, { signal: request.signal })
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (request.signal.aborted) return;
  fetching = undefined;
  if (page) view.show(page, context);
}

function stopFetching() {
  fetching?.abort();
  fetching = undefined;
}

function refresh() {
  if (seriesInAddress() === null) table.draw(context);
  else fetchSeries();
}

/** @param {string} word @param {string} tone @param {string[]} warnings */
function showConnection(word, tone, warnings) {
  status.className = `badge ${tone} connection`;
  refill(status, word);
  document.body.classList.toggle("disconnected", word === "disconnected");
  refill(banner, ...warnings.map((warning) => el("p", "", `${sentence(warning)}.`)));
}

/** @param {Update} update @param {boolean} whole */
function onUpdate(update, whole) {
  const { feeds, shedding } = update.status;
  context.glossary = update.glossary ?? context.glossary;
  context.now = update.now;
  context.allFeedsStale = feeds.some(({ state }) => state === "stale") && feeds.every(({ state }) => state !== "live");
  table.take(update.rows, whole ? table.names : (update.gone ?? []));
  const warnings = update.faults.map((fault) => `warning: ${fault}`);
  if (shedding) warnings.push("the daemon is overloaded, and is skipping solves");
  showConnection("connected", "reverting", warnings);
  health.show(update, table.names.length);
  alerts.show(update.alerts);
  refresh();
}

function onLost() {
  stopFetching();
  const since = context.now === undefined ? "" : ` What you see is from ${timeText(context.now)} UTC.`;
  showConnection("disconnected", "lost", [`the daemon does not answer.${since} Trying again`]);
}

startShell({
  title: location.host,
  status,
  banner,
  overview: el(
    "div",
    "stack",
    health.tiles,
    el("div", "with-side", table.element, el("div", "stack", health.element, alerts.element)),
  ),
  series: view.element,
  onNavigate() {
    stopFetching();
    view.say(seriesInAddress() ?? "", "Loading…");
    refresh();
  },
  redraw: () => view.draw(),
});
follow(onUpdate, onLost);
