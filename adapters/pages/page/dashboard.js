/** The live page. */
import { seriesInAddress } from "./address.js";
import { AlertPanel } from "./alert_panel.js";
import { fetchPage, follow } from "./connection.js";
import { el, refill } from "./dom.js";
import { sentence, zonedText } from "./format.js";
import { HealthPanel } from "./health_panel.js";
import { nextStep } from "./next_step.js";
import { SeriesTable } from "./series_table.js";
import { SeriesView } from "./series_view.js";
import { startShell } from "./shell.js";
import { clockOfPage } from "./zones.js";

const table = new SeriesTable(() => true);
const alerts = new AlertPanel(
  (series) => table.find(series) !== undefined,
  (series) => table.find(series) ?? { zone: clockOfPage().zone },
);
const health = new HealthPanel();
const view = new SeriesView();
const advice = Object.assign(el("section", "card next-step"), { hidden: true });
const status = el("span", "badge warming connection", "connecting");
const banner = el("div", "banner");
banner.role = "alert";

/** @type {Context} */
const context = { glossary: {} };
/** @type {Update | undefined} */
let latest;
let linkIsLost = false;
/** The request for the series' page, why the last one failed, and when the page that shows was true. */
/** @type {{request?: AbortController, failure?: string, shownAt?: number}} */
let fetching = {};

/** @param {number | undefined} time */
const seenAt = (time) =>
  time === undefined ? "" : ` What you see is from ${zonedText(time, { zone: clockOfPage().zone })}.`;

/** The badge in the bar, and the warnings under it. */
function showConnection() {
  const warnings = (latest?.faults ?? []).map((fault) => `warning: ${fault}`);
  if (latest?.status.shedding) warnings.push("the daemon is overloaded, and is skipping solves");
  if (fetching.failure)
    warnings.unshift(`this series could not be loaded: ${fetching.failure}.${seenAt(fetching.shownAt)} Trying again`);
  const lost = [`the daemon does not answer.${seenAt(fetching.shownAt ?? context.now)} Trying again`];
  const [word, tone] = linkIsLost
    ? ["disconnected", "lost"]
    : fetching.failure
      ? ["not updating", "lost"]
      : latest
        ? ["connected", "reverting"]
        : ["connecting", "warming"];
  status.className = `badge ${tone} connection`;
  refill(status, word);
  document.body.classList.toggle("disconnected", tone === "lost");
  refill(banner, ...(linkIsLost ? lost : warnings).map((warning) => el("p", "", `${sentence(warning)}.`)));
}

/** Each update tries again. @param {string} series */
async function fetchSeries(series) {
  if (fetching.request || !latest || linkIsLost) return;
  if (!table.find(series)) {
    fetching = {};
    const unknown = "No series of this name has had an estimate.";
    return view.say(series, latest.warming ? "The daemon is warming up." : unknown);
  }
  const request = new AbortController();
  fetching.request = request;
  const { answer, failure } = await fetchPage(`api/series?${new URLSearchParams({ series })}`, request.signal);
  if (request.signal.aborted) return;
  fetching = { failure, shownAt: answer ? context.now : fetching.shownAt };
  if (answer) view.show(answer, context);
  else if (fetching.shownAt === undefined) view.say(series, "Its page could not be loaded.");
  showConnection();
}

/** @param {Update} update @param {boolean} whole */
function onUpdate(update, whole) {
  const { feeds } = update.status;
  latest = update;
  linkIsLost = false;
  context.glossary = update.glossary ?? context.glossary;
  context.now = update.now;
  context.allFeedsStale = feeds.some(({ state }) => state === "stale") && feeds.every(({ state }) => state !== "live");
  table.take(update.rows, whole ? table.names : (update.gone ?? []));
  table.draw(context);
  alerts.show(update.alerts, whole);
  health.show(update, table.names.length, alerts.countOn);
  table.element.hidden = table.names.length === 0;
  advice.hidden = !table.element.hidden;
  if (!advice.hidden) refill(advice, ...nextStep(update));
  const series = seriesInAddress();
  if (series !== null) fetchSeries(series);
  showConnection();
}

function onLost() {
  linkIsLost = true;
  fetching.request?.abort();
  fetching = { shownAt: fetching.shownAt };
  const series = seriesInAddress();
  if (series !== null && fetching.shownAt === undefined) view.say(series, "Its page could not be loaded.");
  showConnection();
}

function onNavigate() {
  fetching.request?.abort();
  fetching = {};
  const series = seriesInAddress();
  if (series !== null) {
    view.say(series, "Loading…");
    fetchSeries(series);
  }
  showConnection();
}

startShell({
  title: location.host,
  status,
  banner,
  overview: el(
    "div",
    "stack",
    health.tiles,
    el(
      "div",
      "with-side",
      el("div", "stack", advice, table.element),
      el("div", "stack", health.element, alerts.element),
    ),
  ),
  series: view.element,
  onNavigate,
  redraw() {
    view.draw();
    showConnection();
  },
});
follow(onUpdate, onLost);
