/** Draws plots with Chart.js. Nothing else knows of it. */
import { fittedAxis, nearest, rangeOf, ticksOf, within } from "./axes.js";
import { KEYS_HINT, control } from "./chart_controls.js";
import { arrange, button, el, refill } from "./dom.js";
import { NONE, rounded, significant, timeText } from "./format.js";
import { LANE, colourOf, drawGrid, drawMarks, drawSpells, lanesOf } from "./overlays.js";

/** A crowd of dots must not hide what is behind it. @param {Column} heights */
const dotRadius = (heights) => (heights.filter((height) => height !== null).length > 150 ? 1 : 2.5);

/** @param {Layer} layer @param {{min: number, max: number}} range where a band with an open end stops */
function datasetsOf({ x, y, low, high, colour, style }, range) {
  /** @param {Column} column */
  const points = (column) => column.map((value, i) => ({ x: x[i], y: value ?? Number.NaN }));
  const sets = [];
  if (y) {
    /** @param {number} i */
    const alone = (i) => y[i] !== null && (y[i - 1] ?? y[i + 1] ?? null) === null;
    sets.push({
      data: points(y),
      borderColor: colourOf(colour),
      backgroundColor: colourOf(colour, style === "area" ? 0.16 : 1),
      borderWidth: style === "thin" ? 1 : 1.75,
      borderDash: style === "dashed" ? [5, 4] : [],
      showLine: style !== "dots",
      fill: style === "area" && "origin",
      pointRadius: style?.endsWith("dots")
        ? dotRadius(y)
        : y.some((_, i) => alone(i))
          ? y.map((_, i) => Number(alone(i)))
          : 0,
    });
  }
  if (low && high) {
    const band = { borderWidth: 0, pointRadius: 0, backgroundColor: colourOf(colour, 0.2), order: 1 };
    /** @param {number | null} end */
    const floored = (end) => Math.max(end ?? range.min, range.min > 0 ? range.min / 10 : Number.NEGATIVE_INFINITY);
    sets.push({
      ...band,
      data: points(low.map((end, i) => ((end ?? high[i]) === null ? null : floored(end)))),
      fill: "+1",
    });
    sets.push({ ...band, data: points(high.map((end, i) => end ?? (low[i] === null ? null : range.max))) });
  }
  return sets;
}

/** @param {Axis} axis @param {{min: number, max: number}} range @param {number} mostTicks @param {boolean} ruled */
function scaleOf(axis, range, mostTicks, ruled) {
  const ticks = ticksOf(axis, range.min, range.max, Math.max(3, mostTicks));
  const font = { size: 11, family: getComputedStyle(document.body).fontFamily };
  const color = colourOf("muted");
  return {
    ...range,
    type: axis.log ? "logarithmic" : "linear",
    title: { display: axis.title !== "", text: axis.title, color, font, padding: 2 },
    grid: { drawOnChartArea: ruled, color: colourOf("grid"), borderColor: colourOf("line"), tickLength: 4 },
    /** @param {Scale} scale */
    afterBuildTicks: (scale) => {
      scale.ticks = ticks.map(({ value }) => ({ value }));
    },
    ticks: {
      color,
      font,
      maxRotation: 0,
      autoSkip: false,
      padding: 4,
      callback: (/** @type {number} */ _, /** @type {number} */ i) => ticks[i]?.label,
    },
  };
}

/** @param {string} colour @param {string} shape @param {string} text */
function key(colour, shape, text) {
  const swatch = el("i", shape);
  swatch.style.color = `var(--${colour})`;
  return el("span", "", swatch, text);
}

/** @param {Drawing["data"]} drawn */
function keysOfMarks({ marks, spells }) {
  const kinds = [...new Map(marks.map((mark) => [mark.label, mark])).values()];
  return [
    ...spells.slice(0, 1).map(({ colour, label }) => key(colour, "spell", label)),
    ...kinds.map(({ colour, label, dashed }) => key(colour, dashed ? "rule" : "start", label)),
    marks.some(({ ends }) => ends) && key("muted", "end", "its end"),
  ];
}

/** The spell under the pointer, and the nearest mark if it is close. @param {Drawing} chart @param {number} x */
function marksAt({ data: { marks, spells }, scales, chartArea }, x) {
  const reach = (4 * (scales.x.max - scales.x.min)) / chartArea.width;
  const near = marks.filter((mark) => Math.abs(mark.x - x) <= reach);
  const places = near.map((mark) => mark.x);
  const place = places[nearest(places, x)];
  return [
    ...spells.filter(({ from, to }) => x >= from && x < to).map(({ colour, label }) => key(colour, "spell", label)),
    ...near
      .filter((mark) => mark.x === place)
      .map(({ colour, label, dashed, ends }) =>
        key(colour, dashed ? "rule" : ends ? "end" : "start", ends ? `${label} ends` : label),
      ),
  ];
}

/** The whole of a plot's x axis. @param {Plot} plot @returns {Extent} */
function wholeRange({ x, layers, marks = [] }) {
  const columns = layers.map((layer) => layer.x);
  const range = rangeOf(x, columns, x.labels ? 0.08 : 0);
  // An alert is known only after the sample that raised it.
  return { ...range, max: marks.reduce((max, mark) => (mark.widens ? Math.max(max, mark.x) : max), range.max) };
}

/** A titled chart, whose legend gives the values under the pointer. */
class Figure {
  #head = el("figcaption");
  #legend = el("div", "legend");
  #canvas = el("canvas");
  #cursor = el("div", "cursor");
  #selection = el("div", "selection");
  #reset;
  #frame = el("div", "frame", this.#canvas, this.#cursor, this.#selection);
  element = el("figure", "card", this.#head, this.#frame, this.#legend, el("p", "note keys", KEYS_HINT));
  /** @type {Drawing | undefined} */
  #chart;
  /** @type {Plot | undefined} */
  plot;
  /** Drawing costs far more than telling that nothing has changed. */
  #drawn = "";
  /** @type {Point | undefined} */
  #pointer;
  /** @type {Extent | undefined} */
  zoomed;

  /** @param {(from: Figure, at?: Point) => void} onPoint @param {(from: Figure, range?: Extent) => void} onZoom */
  constructor(onPoint, onZoom) {
    this.#canvas.setAttribute("role", "img");
    this.#selection.hidden = true;
    const reset = () => {
      onZoom(this);
      this.#canvas.focus();
    };
    this.#reset = button("Reset zoom", reset, "reset-zoom");
    this.#frame.append(this.#reset);
    control(this.#canvas, {
      chart: () => this.#chart,
      pointer: () => this.#pointer,
      stops: () => this.#stops(),
      point: (at) => onPoint(this, at),
      zoom: (range) => onZoom(this, range && this.#allowed(range)),
      select: (pixels) => this.#select(pixels),
    });
    // Only the chart in focus is read aloud, though others share its pointer.
    this.#canvas.addEventListener("focus", () => this.#legend.setAttribute("aria-live", "polite"));
    this.#canvas.addEventListener("blur", () => this.#legend.removeAttribute("aria-live"));
  }

  #stops() {
    const { layers = [], marks = [], grid } = this.plot ?? {};
    const { min, max } = this.plot ? wholeRange(this.plot) : { min: 0, max: 0 };
    const places = new Set([...layers.flatMap((layer) => layer.x), ...marks.map(({ x }) => x), ...(grid?.x ?? [])]);
    const x = [...places].filter((place) => place >= min && place <= max).sort((first, second) => first - second);
    return { x, y: grid?.y ?? [] };
  }

  /** The nearest range within the plot, or none if that is all of it. @param {Extent} range */
  #allowed(range) {
    if (!this.plot || this.plot.grid || this.plot.x.labels || this.plot.x.log) return undefined;
    const whole = wholeRange(this.plot);
    const width = Math.max(range.max - range.min, (whole.max - whole.min) / 10_000);
    if (width >= whole.max - whole.min) return undefined;
    const min = Math.max(whole.min, Math.min(range.min, whole.max - width));
    return { min, max: min + width };
  }

  /** @param {Extent} [pixels] */
  #select(pixels) {
    const area = this.#chart?.chartArea;
    this.#selection.hidden = !pixels;
    if (!pixels || !area) return;
    const [left, right] = [Math.max(pixels.min, area.left), Math.min(pixels.max, area.right)];
    const box = { left, top: area.top, width: right - left, height: area.height };
    for (const [side, size] of Object.entries(box)) this.#selection.style.setProperty(side, `${size}px`);
  }

  /** It must be in the document. @param {FigureSpec} spec */
  show({ title, value, note, wide, plot }) {
    this.plot = plot;
    this.element.classList.toggle("wide", wide === true);
    this.element.classList.toggle("empty", !plot);
    this.#canvas.setAttribute("aria-label", `${title}. ${note}`);
    refill(this.#head, el("h3", "", title), value && el("span", "reading", value), el("p", "note", note));
    this.redraw();
  }

  redraw() {
    const look = JSON.stringify([this.plot, this.zoomed, this.#frame.clientWidth, colourOf("ink")]);
    if (this.plot && look !== this.#drawn) this.#draw(this.plot);
    this.#drawn = look;
    this.point(this.#pointer);
  }

  /** @param {Plot} plot */
  #draw(plot) {
    const { x, marks = [], spells = [], grid } = plot;
    const whole = wholeRange(plot);
    const zoomed = this.zoomed && this.zoomed.max > whole.min && this.zoomed.min < whole.max ? this.zoomed : undefined;
    this.#reset.hidden = !zoomed;
    const xRange = zoomed ?? whole;
    const layers = zoomed ? plot.layers.map((layer) => within(layer, zoomed)) : plot.layers;
    const y = plot.y.fitted ? fittedAxis(plot.y, layers) : plot.y;
    const heights = layers.flatMap((layer) => [layer.y ?? [], layer.low ?? [], layer.high ?? []]);
    const yRange = rangeOf(y, heights, grid ? 0 : 0.06);
    const data = {
      datasets: layers.flatMap((layer) => datasetsOf(layer, yRange)),
      marks: marks.filter((mark) => mark.x >= xRange.min && mark.x <= xRange.max),
      spells: spells.filter(({ from, to }) => to >= xRange.min && from <= xRange.max),
    };
    const options = {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      events: [],
      layout: { padding: { top: Math.max(6, 1 + LANE * lanesOf(data.marks).length), right: 4 } },
      plugins: { legend: false, tooltip: false },
      scales: {
        x: scaleOf(x, xRange, this.#frame.clientWidth / 70, !grid),
        y: scaleOf(y, yRange, this.#frame.clientHeight / 34, !grid),
      },
    };
    if (this.#chart) {
      Object.assign(this.#chart, { data, options }).update();
      return;
    }
    const extras = {
      id: "extras",
      beforeDraw: (/** @type {Drawing} */ chart) => this.plot?.grid && drawGrid(chart, this.plot.grid),
      beforeDatasetsDraw: drawSpells,
      afterDatasetsDraw: drawMarks,
    };
    this.#chart = new Chart(this.#canvas, { type: "line", data, options, plugins: [extras] });
  }

  /** @param {{x: number, y: number}} [pointer] */
  point(pointer) {
    this.#pointer = pointer;
    const [chart, plot] = [this.#chart, this.plot];
    if (!chart || !plot) return;
    const { x: across, y: up } = chart.scales;
    const at = pointer && pointer.x >= across.min && pointer.x <= across.max ? pointer : undefined;
    this.#cursor.hidden = !at;
    if (at) {
      const { top, height } = chart.chartArea;
      Object.assign(this.#cursor.style, {
        left: `${across.getPixelForValue(at.x)}px`,
        top: `${top}px`,
        height: `${height}px`,
      });
    }
    /** @param {number | null | undefined} value */
    const text = (value) =>
      typeof value !== "number"
        ? NONE
        : up.type === "logarithmic"
          ? significant(value)
          : rounded(value, (up.max - up.min) / 200);
    const layers = plot.layers.map(({ label, colour, x, y, low, high, style }) => {
      const i = at && at.x >= x[0] && at.x <= x[x.length - 1] ? nearest(x, at.x) : undefined;
      const values = i === undefined ? [] : [y && text(y[i]), low && `(${text(low[i])} to ${text(high?.[i])})`];
      const line = style === "dots" ? "dot" : "stroke";
      return label !== "" && key(colour, y ? line : "band", [label, ...values].join(" "));
    });
    const rules = at ? marksAt(chart, at.x) : keysOfMarks(chart.data);
    const scale = plot.grid && !at && key("accent", "ramp", "density, from 0 to its peak");
    refill(this.#legend, at && el("b", "", this.#place(plot, at, across)), scale, ...layers, ...rules);
  }

  /** @param {Plot} plot @param {{x: number, y: number}} at @param {Scale} across */
  #place({ x, grid }, at, across) {
    if (x.time) return timeText(at.x);
    const place = x.labels?.[Math.round(at.x)] ?? rounded(at.x, (across.max - across.min) / 200);
    if (!grid) return place;
    const row = nearest(grid.y, at.y);
    const value = grid.values[nearest(grid.x, at.x) * grid.y.length + row];
    return `from ${place}, a step of ${significant(grid.y[row], 2)}: density ${value === null ? NONE : significant(value)}`;
  }

  destroy() {
    this.#chart?.destroy();
  }
}

/** @type {Set<Figure>} Those with a time axis share the pointer. */
const everyFigure = new Set();

/** @param {Figure} from @param {{x: number, y: number}} [at] */
function sharePointer(from, at) {
  for (const figure of everyFigure) {
    if (figure === from || (from.plot?.x.time && figure.plot?.x.time)) figure.point(at);
  }
}

// A zoom belongs to the series in which it was made.
addEventListener("hashchange", () => {
  for (const figure of everyFigure) figure.zoomed = undefined;
});

/** Gives each chart its frame's size at once. Left alone, it does so only at the next repaint. */
export function fitFigures() {
  for (const chart of Object.values(Chart.instances)) chart.resize();
}

/** A grid of figures, which are redrawn in place for as long as their titles stay. */
export class Figures {
  /** @type {Map<string, Figure>} */
  #figures = new Map();

  /** Those with a time axis zoom together. @type {(from: Figure, range?: Extent) => void} */
  #shareZoom = (from, range) => {
    for (const figure of this.#figures.values()) {
      if (figure !== from && !(from.plot?.x.time && figure.plot?.x.time)) continue;
      figure.zoomed = range;
      figure.redraw();
    }
  };

  /** @param {string} classes */
  constructor(classes) {
    this.element = el("div", `figures ${classes}`);
  }

  /** @param {FigureSpec[]} specs */
  show(specs) {
    const former = this.#figures;
    this.#figures = new Map(
      specs.map(({ title }) => [title, former.get(title) ?? new Figure(sharePointer, this.#shareZoom)]),
    );
    for (const [title, figure] of former) {
      if (this.#figures.has(title)) continue;
      figure.destroy();
      everyFigure.delete(figure);
    }
    const figures = [...this.#figures.values()];
    arrange(
      this.element,
      figures.map((figure) => figure.element),
    );
    for (const figure of figures) everyFigure.add(figure);
    const zoomed = [...former.values()].find((figure) => figure.plot?.x.time)?.zoomed;
    for (const spec of specs) {
      const figure = this.#figures.get(spec.title);
      if (figure && spec.plot?.x.time) figure.zoomed = zoomed;
      figure?.show(spec);
    }
  }
}
