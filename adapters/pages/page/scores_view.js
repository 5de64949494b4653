/** How well a backtest's forecasts came true. */
import { card, el } from "./dom.js";
import { NONE, rounded, sentence, withCommas } from "./format.js";

const COLOURS = ["accent", "model", "good", "odd", "bad"];

/** @param {number} share */
const percent = (share) => `${Number((100 * share).toFixed(2))}%`;

/** @type {[key: Measure, title: string][]} */
const COLUMNS = [
  ["overall", "Overall"],
  ["behind", "Behind the best"],
  ["pinball", "Pinball loss"],
  ["volatility", "Volatility loss"],
  ["reversion", "Reversion loss"],
  ["reversion_slope", "Reversion slope"],
];

/** @param {Score} score */
const rankText = ({ rank, settings, overall }) => (overall === undefined ? settings : `${rank}. ${settings}`);

/** What a sweep comes to, in sentences. @param {BacktestReport} report */
export function sweepAnswer({ scores: { rows }, variant }) {
  const rest = "The estimates, charts and alerts are of that setting.";
  if (rows[0].overall === undefined)
    return `The ${rows.length} settings are not ranked. The first is ${variant}. ${rest}`;
  const close = rows.slice(1).filter(({ overall, behind_low = 0 }) => overall !== undefined && behind_low <= 0);
  const rivals = close.length > 3 ? `${close.length} others` : close.map(({ settings }) => settings).join(" or ");
  const margin = close.length > 0 ? `, though the data do not tell it apart from ${rivals}` : "";
  return `The best of ${rows.length} settings is ${variant}${margin}. ${rest}`;
}

/** A loss stands out if its whole interval is to one side of the baseline's. @param {Score} score @param {Measure} key */
function scoreCell(score, key) {
  /** @param {number} [value] */
  const text = (value) => (value === undefined ? NONE : rounded(value, 0.001));
  const [low, high] = [score[`${key}_low`], score[`${key}_high`]];
  const par = key === "behind" ? 0 : 1;
  const tone = key === "reversion_slope" ? "" : (high ?? par) < par ? "better" : (low ?? par) > par ? "worse" : "";
  const interval = low !== undefined && `${text(low)} to ${text(high)}`;
  return el("td", tone, el("div", "value", text(score[key])), el("div", "note", interval));
}

/** @param {BacktestReport["scores"]} scores */
export function scoresTable({ rows: scores, terms, why_none }) {
  const swept = scores.length > 1;
  const columns = COLUMNS.filter(([key]) => scores.some((score) => score[key] !== undefined));
  if (columns.length === 0) return card("Scores", el("p", "note", `None, since ${why_none}.`));
  const titles = ["Forecasts", ...columns.map(([, title]) => title)];
  const head = el("tr", "", swept && el("th", "series", "Rank"), ...titles.map((title) => el("th", "", title)));
  const lines = scores.map((score) => {
    const cells = [
      el("td", "", el("div", "", withCommas(score.forecasts))),
      ...columns.map(([key]) => scoreCell(score, key)),
    ];
    for (const [i, cell] of cells.entries()) cell.dataset.title = titles[i];
    return el("tr", "", swept && el("td", "series", rankText(score)), ...cells);
  });
  const note =
    "Out of sample, over all series. Each loss is a ratio to a Gaussian random walk's, so below 1 is better. " +
    "The slope is the reversion that came, over that predicted. Under each score is its 95% interval.";
  const table = el("table", "", el("thead", "", head), el("tbody", "", ...lines));
  return card("Scores", el("p", "note", `${note} ${terms}`), el("div", "scroller blocks scores", table));
}

/** How often the best settings' bands were breached. @param {Score[]} scores */
export function breachesTable(scores) {
  const breaches = scores.at(0)?.breaches ?? [];
  if (breaches.length === 0) return undefined;
  const parts = ["opening_hour", "middle", "closing_hour", "overnight"];
  const titles = parts.map((part) => sentence(part.replace("_", " ")));
  const lines = [...new Set(breaches.map(({ fit }) => fit))].map((fit) => {
    const cells = parts.map((part, i) => {
      const found = breaches.find((each) => each.fit === fit && each.part === part);
      const count = found && `of ${withCommas(found.forecasts)}`;
      const cell = el("td", "", el("div", "value", found ? percent(found.share) : NONE), el("div", "note", count));
      cell.dataset.title = titles[i];
      return cell;
    });
    return el("tr", "", el("td", "series", fit), ...cells);
  });
  const head = el("tr", "", el("th", "series", "Fit"), ...titles.map((title) => el("th", "", title)));
  const note = "The share of next samples that fell outside the band from the 1% to the 99% quantile. It should be 2%.";
  const table = el("table", "", el("thead", "", head), el("tbody", "", ...lines));
  return card("Breaches", el("p", "note", note), el("div", "scroller blocks breaches", table));
}

/** Of the best few, if they forecast quantiles. @param {Score[]} scores @returns {FigureSpec[]} */
export function calibrationFigures(scores) {
  const title = "Forecast calibration";
  const best = scores.filter(({ calibration }) => calibration?.length).slice(0, COLOURS.length);
  const levels = best.at(0)?.calibration;
  if (!levels) return [];
  const x = levels.map((_, i) => i);
  /** @type {Layer[]} */
  const layers = best.map(({ settings, calibration = [] }, i) => ({
    label: settings || "forecast",
    colour: COLOURS[i],
    x,
    y: calibration.map(({ level, share }) => 100 * (share - level)),
    style: "joined dots",
  }));
  const baseline = levels.map(({ level, baseline }) => 100 * (baseline - level));
  layers.push(
    { label: "random walk", colour: "muted", x, y: baseline, style: "dashed" },
    { label: "", colour: "ink", x, y: x.map(() => 0), style: "thin" },
  );
  return [
    {
      title,
      note: `The share of next samples that fell below each forecast quantile${best.length > 1 ? ", with the best settings" : ""}: ${levels.map(({ share }) => percent(share)).join(", ")}. The chart shows how far each is off.`,
      plot: {
        x: { title: "forecast quantile", labels: levels.map(({ level }) => percent(level)) },
        y: { title: "share less quantile (% points)" },
        layers,
      },
    },
  ];
}
