/** Draws plots with Chart.js. Nothing else knows of it. */
import { rangeOf, ticksOf } from "./axes.js";
import { arrange, el, refill } from "./dom.js";
import { NONE, rounded, significant, timeText } from "./format.js";

/**
 * @typedef {{getPixelForValue(value: number): number, getValueForPixel(pixel: number): number,
 *            min: number, max: number, ticks: {value: number}[]}} Scale
 * @typedef {{ctx: CanvasRenderingContext2D, scales: {x: Scale, y: Scale}, data: object, options: object,
 *            chartArea: {left: number, right: number, top: number, bottom: number, width: number, height: number},
 *            update(): void, destroy(): void}} Drawing
 */

/** @param {string} name @param {number} [opacity] */
function colourOf(name, opacity = 1) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  return (
    hex +
    Math.round(255 * opacity)
      .toString(16)
      .padStart(2, "0")
  );
}

/** The place of the value nearest to `wanted`. @param {number[]} values @param {number} wanted */
function nearest(values, wanted) {
  return values.reduce((best, value, i) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? i : best), 0);
}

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
      pointRadius: style?.endsWith("dots") ? 2.5 : y.some((_, i) => alone(i)) ? y.map((_, i) => Number(alone(i))) : 0,
    });
  }
  if (low && high) {
    const band = { borderWidth: 0, pointRadius: 0, backgroundColor: colourOf(colour, 0.2), order: 1 };
    sets.push({ ...band, data: points(low.map((end, i) => end ?? (high[i] === null ? null : range.min))), fill: "+1" });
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

/** Colour goes as the root of the density, so that the tails show. @param {Drawing} chart @param {Grid} grid */
function drawGrid({ ctx, chartArea: area }, { x, y, values }) {
  const peak = Math.max(...values.map((value) => value ?? 0));
  const cells = document.createElement("canvas");
  [cells.width, cells.height] = [x.length, y.length];
  const brush = /** @type {CanvasRenderingContext2D} */ (cells.getContext("2d"));
  const colours = [colourOf("accent"), colourOf("peak")];
  values.forEach((value, i) => {
    const share = Math.max(0, (value ?? 0) / peak);
    [Math.sqrt(share), share ** 3].forEach((opacity, layer) => {
      brush.fillStyle = colours[layer];
      brush.globalAlpha = opacity;
      brush.fillRect(Math.floor(i / y.length), y.length - 1 - (i % y.length), 1, 1);
    });
  });
  // The axes run from the centre of the first cell to that of the last.
  ctx.drawImage(cells, 0.5, 0.5, x.length - 1, y.length - 1, area.left, area.top, area.width, area.height);
}

/** When they are many, only their heads are drawn. @param {Drawing} chart @param {Mark[]} marks */
function drawMarks({ ctx, scales, chartArea: area }, marks) {
  const crowded = marks.length > area.width / 30;
  ctx.save();
  for (const mark of marks) {
    const x = Math.round(scales.x.getPixelForValue(mark.x)) + 0.5;
    ctx.strokeStyle = colourOf(mark.colour, 0.75);
    ctx.fillStyle = colourOf(mark.colour);
    ctx.setLineDash(mark.dashed ? [3, 3] : []);
    ctx.stroke(new Path2D(`M${x} ${area.top}V${crowded ? area.top + 8 : area.bottom}`));
    if (!mark.dashed) ctx.fill(new Path2D(`M${x - 4} ${area.top - 5}h8l-4 6z`));
  }
  ctx.restore();
}

/** @param {string} colour @param {string} shape @param {string} text */
function key(colour, shape, text) {
  const swatch = el("i", shape);
  swatch.style.color = `var(--${colour})`;
  return el("span", "", swatch, text);
}

/** A titled chart, whose legend gives the values under the pointer. */
class Figure {
  #head = el("figcaption");
  #legend = el("div", "legend");
  #canvas = el("canvas");
  #cursor = el("div", "cursor");
  #frame = el("div", "frame", this.#canvas, this.#cursor);
  element = el("figure", "card", this.#head, this.#frame, this.#legend);
  /** @type {Drawing | undefined} */
  #chart;
  /** @type {Plot | undefined} */
  plot;
  /** @type {Mark[]} */
  #marks = [];
  /** Drawing costs far more than telling that nothing has changed. */
  #drawn = "";
  /** @type {{x: number, y: number} | undefined} */
  #pointer;

  /** @param {(from: Figure, at?: {x: number, y: number}) => void} onPoint */
  constructor(onPoint) {
    this.#canvas.setAttribute("role", "img");
    this.#canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      const scales = this.#chart?.scales;
      if (scales) onPoint(this, { x: scales.x.getValueForPixel(offsetX), y: scales.y.getValueForPixel(offsetY) });
    });
    this.#canvas.addEventListener("pointerleave", () => onPoint(this));
  }

  /** It must be in the document. @param {FigureSpec} spec */
  show({ title, value, note, wide, plot }) {
    this.plot = plot;
    this.element.classList.toggle("wide", wide === true);
    this.element.classList.toggle("empty", !plot);
    this.#canvas.setAttribute("aria-label", `${title}. ${note}`);
    refill(this.#head, el("h3", "", title), value && el("span", "reading", value), el("p", "note", note));
    const look = JSON.stringify([plot, this.#frame.clientWidth, colourOf("ink")]);
    if (plot && look !== this.#drawn) this.#draw(plot);
    this.#drawn = look;
    this.point(this.#pointer);
  }

  /** @param {Plot} plot */
  #draw({ x, y, layers, marks = [], grid }) {
    const xRange = rangeOf(
      x,
      layers.map((layer) => layer.x),
      x.labels ? 0.08 : 0,
    );
    const heights = layers.flatMap((layer) => [layer.y ?? [], layer.low ?? [], layer.high ?? []]);
    const yRange = rangeOf(y, heights, grid ? 0 : 0.06);
    this.#marks = marks.filter((mark) => mark.x >= xRange.min && mark.x <= xRange.max);
    const data = { datasets: layers.flatMap((layer) => datasetsOf(layer, yRange)) };
    const options = {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      events: [],
      layout: { padding: { top: 6, right: 4 } },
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
      afterDatasetsDraw: (/** @type {Drawing} */ chart) => drawMarks(chart, this.#marks),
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
      typeof value !== "number" ? NONE : plot.y.log ? significant(value) : rounded(value, (up.max - up.min) / 200);
    const layers = plot.layers.map(({ label, colour, x, y, low, high }) => {
      const i = at && at.x >= x[0] && at.x <= x[x.length - 1] ? nearest(x, at.x) : undefined;
      const values = i === undefined ? [] : [y && text(y[i]), low && `(${text(low[i])} to ${text(high?.[i])})`];
      return label !== "" && key(colour, y ? "stroke" : "band", [label, ...values].join(" "));
    });
    const marks = [...new Map(this.#marks.map((mark) => [mark.label, mark])).values()];
    const rules = at ? [] : marks.map((mark) => key(mark.colour, "rule", mark.label));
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

/** A grid of figures, which are redrawn in place for as long as their titles stay. */
export class Figures {
  /** @type {Map<string, Figure>} */
  #figures = new Map();

  /** @param {string} classes */
  constructor(classes) {
    this.element = el("div", `figures ${classes}`);
  }

  /** @param {FigureSpec[]} specs */
  show(specs) {
    const former = this.#figures;
    this.#figures = new Map(specs.map(({ title }) => [title, former.get(title) ?? new Figure(sharePointer)]));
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
    for (const spec of specs) this.#figures.get(spec.title)?.show(spec);
  }
}
