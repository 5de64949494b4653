/** The page of a scan for pairs, whose data stands in the same file. */
import { card, el } from "./dom.js";
import { Figures } from "./figure.js";
import { NONE, counted, rounded, sentence, significant, timeTitle, timeUnitFor, withCommas } from "./format.js";
import { factItems, leftOutCard, reportData, settingsCard, versionNote } from "./report_cards.js";
import { startShell } from "./shell.js";
import { badge } from "./state.js";
import { useClock } from "./zones.js";

/** @type {PairReport} */
const report = reportData();

/** @param {ListedPair} pair */
function halfLifeText({ half_life }) {
  if (half_life === null) return NONE;
  const [unit, size] = timeUnitFor(half_life, report.unit);
  return `${significant(half_life / size)} ${unit}`;
}

/** @param {ListedPair} pair */
const zText = ({ z }) => (z === null ? NONE : rounded(z, 0.01));

/** @type {[title: string, text: (pair: ListedPair) => string][]} */
const COLUMNS = [
  ["Hedge", ({ hedge }) => significant(hedge, 4)],
  ["p-value", ({ p_value }) => significant(p_value, 2)],
  ["q-value", ({ q_value }) => significant(q_value, 2)],
  ["Half-life", halfLifeText],
  ["z-score", zText],
  ["Samples", ({ n }) => withCommas(n)],
];

/** On a phone the title stands over the value. @param {string} title @param {string} text */
function titledCell(title, text) {
  const cell = el("td", "", el("div", "value", text));
  cell.dataset.title = title;
  return cell;
}

/** @param {string} classes @param {HTMLElement[]} headings @param {HTMLElement[]} lines */
function tableOf(classes, headings, lines) {
  const table = el("table", "", el("thead", "", el("tr", "", ...headings)), el("tbody", "", ...lines));
  return el("div", `scroller blocks scores ${classes}`, table);
}

function rankedCard() {
  const lines = report.pairs.map((pair, i) =>
    el(
      "tr",
      "",
      el("td", "series", `${i + 1}. ${pair.a} and ${pair.b}`),
      el(
        "td",
        "series",
        badge(pair.passes ? { word: "passes", tone: "good" } : { word: "does not pass", tone: "plain" }),
      ),
      ...COLUMNS.map(([title, text]) => titledCell(title, text(pair))),
    ),
  );
  const headings = [
    el("th", "series", "Pair"),
    el("th", "series", "Result"),
    ...COLUMNS.map(([title]) => el("th", "", title)),
  ];
  const note =
    "A pair's spread is its first leg less the hedge times its second. The p-value is of that pair alone. The q-value " +
    "is the share of false picks to expect if it and all above it are taken.";
  return lines.length > 0 && card("Ranked pairs", el("p", "note", note), tableOf("ranked", headings, lines));
}

/** @param {NonNullable<PairReport["walk"]>} walk */
function walkCard({ conclusions, table: [titles = [], ...rows] }) {
  const lines = rows.map(([label, ...cells]) =>
    el("tr", "", el("td", "series", sentence(label)), ...cells.map((text, i) => titledCell(titles[i + 1], text))),
  );
  const headings = titles.map((title) => el("th", "", sentence(title)));
  return card(
    "Did earlier picks hold?",
    el("p", "answer", conclusions[conclusions.length - 1]),
    ...conclusions.slice(0, -1).map((line) => el("p", "note", line)),
    lines.length > 0 && tableOf("walk", headings, lines),
  );
}

/** @param {ListedPair} pair @param {number} place @returns {FigureSpec[]} */
function spreadFigures(pair, place) {
  if (!pair.spread) return [];
  const { samples, time, values, entry_low, entry_high } = pair.spread;
  const resolution = (Math.max(...values) - Math.min(...values)) / 200;
  /** @param {string} name @param {number | undefined} height @param {string} colour @returns {Layer[]} */
  const level = (name, height, colour) =>
    height === undefined
      ? []
      : [
          {
            label: `${name} ${rounded(height, resolution)}`,
            colour,
            x: time,
            y: time.map(() => height),
            style: "dashed",
          },
        ];
  const [a, b] = [pair.a, pair.b].map((leg) => (report.logarithms ? `ln ${leg}` : leg));
  const notes = [
    pair.passes ? "It passes." : "It does not pass, so this may be chance.",
    entry_low === undefined
      ? "No levels repay the cost."
      : `The levels are for a round trip that costs ${report.cost}.`,
    time.length < samples && `Of ${counted(samples, "sample")}, the highs and lows are drawn.`,
  ];
  /** @type {Layer[]} */
  const layers = [
    { label: "spread", colour: "accent", x: time, y: values, style: "thin" },
    ...level("mean", pair.mean, "model"),
    ...level("buy at", entry_low, "good"),
    ...level("sell at", entry_high, "bad"),
  ];
  return [
    {
      title: `${place + 1}. ${a} ${pair.hedge < 0 ? "+" : "−"} ${significant(Math.abs(pair.hedge), 4)} × ${b}`,
      value: `z-score ${zText(pair)}`,
      note: notes.filter(Boolean).join(" "),
      plot: { x: { title: timeTitle(), time: true }, y: { title: report.logarithms ? "log price" : "price" }, layers },
    },
  ];
}

const spreads = new Figures("curves");
const page = el(
  "div",
  "stack",
  el("h1", "", "Pairs report"),
  card(
    "What the scan found",
    ...report.scan.map((line, i) => el("p", i === report.scan.length - 1 ? "answer" : "", line)),
  ),
  report.walk && walkCard(report.walk),
  rankedCard(),
  spreads.element,
  el("div", "pair", card("Input", el("ul", "facts", ...factItems(report.input))), settingsCard(report)),
  leftOutCard(report),
);

function redraw() {
  if (page.isConnected) spreads.show(report.pairs.flatMap(spreadFigures));
}

useClock(report.clock);
startShell({
  title: report.title,
  status: versionNote(report),
  overview: page,
  series: page,
  onNavigate: redraw,
  redraw,
});
