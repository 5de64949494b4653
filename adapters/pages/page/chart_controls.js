/** Reading and zooming a chart by mouse, finger and keyboard. */
import { nearest } from "./axes.js";

/**
 * @typedef {object} Controlled
 * @property {() => Drawing | undefined} chart
 * @property {() => Point | undefined} pointer
 * @property {() => {x: number[], y: number[]}} stops where the keys put the pointer, in order
 * @property {(at?: Point) => void} point
 * @property {(range?: Extent) => void} zoom
 * @property {(pixels?: Extent) => void} select shows what a drag has covered
 */

export const KEYS_HINT = "Arrow keys read the chart, + and − zoom, and Escape resets.";
/** In pixels; less is a tap. */
const LEAST_DRAG = 12;
const PAGE = 20;

/** @param {HTMLElement} canvas @param {Controlled} figure */
function followPointer(canvas, figure) {
  /** @type {number | undefined} */
  let start;
  /** @param {PointerEvent} event */
  const dragged = ({ offsetX }) =>
    start !== undefined && Math.abs(offsetX - start) >= LEAST_DRAG
      ? { min: Math.min(start, offsetX), max: Math.max(start, offsetX) }
      : undefined;
  /** @param {PointerEvent} event */
  const read = (event) => {
    const scales = figure.chart()?.scales;
    if (!scales) return;
    figure.point({ x: scales.x.getValueForPixel(event.offsetX), y: scales.y.getValueForPixel(event.offsetY) });
    figure.select(dragged(event));
  };
  const endDrag = () => {
    start = undefined;
    figure.select();
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = event.offsetX;
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    read(event);
  });
  canvas.addEventListener("pointermove", read);
  canvas.addEventListener("pointerup", (event) => {
    const [pixels, across] = [dragged(event), figure.chart()?.scales.x];
    endDrag();
    if (!pixels || !across) return;
    const min = Math.max(across.min, across.getValueForPixel(pixels.min));
    const max = Math.min(across.max, across.getValueForPixel(pixels.max));
    if (min < max) figure.zoom({ min, max });
  });
  canvas.addEventListener("pointercancel", endDrag);
  // A finger leaves as soon as it lifts, and what it tapped should stay.
  canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && figure.point());
  canvas.addEventListener("dblclick", () => figure.zoom());
}

/** @param {number[]} stops @param {number} from @param {number} steps */
const stepped = (stops, from, steps) =>
  stops[Math.max(0, Math.min(stops.length - 1, nearest(stops, from) + steps))] ?? from;

/** False if the key is not one of a chart's. @param {string} key @param {Drawing} chart @param {Controlled} figure */
function press(key, { scales }, figure) {
  const { min, max } = scales.x;
  const stops = figure.stops();
  const shown = figure.pointer();
  const isShown = shown !== undefined && shown.x >= min && shown.x <= max;
  const newest = { x: stops.x.findLast((x) => x <= max) ?? max, y: (scales.y.min + scales.y.max) / 2 };
  const at = isShown ? shown : newest;
  /** The chart follows the pointer past its edge. @param {number} steps */
  const across = (steps) => {
    const x = stepped(stops.x, at.x, isShown || Math.abs(steps) > 1 ? steps : 0);
    if (x < min || x > max) figure.zoom({ min: x - (max - min) / 2, max: x + (max - min) / 2 });
    figure.point({ ...at, x });
  };
  /** @param {number} factor */
  const scale = (factor) => figure.zoom({ min: at.x - factor * (at.x - min), max: at.x + factor * (max - at.x) });
  /** @type {Record<string, (() => void) | false | undefined>} */
  const actions = {
    ArrowLeft: () => across(-1),
    ArrowRight: () => across(1),
    PageUp: () => across(-PAGE),
    PageDown: () => across(PAGE),
    Home: () => across(-stops.x.length),
    End: () => across(stops.x.length),
    ArrowUp: stops.y.length > 0 && (() => figure.point({ ...at, y: stepped(stops.y, at.y, 1) })),
    ArrowDown: stops.y.length > 0 && (() => figure.point({ ...at, y: stepped(stops.y, at.y, -1) })),
    "+": () => scale(0.5),
    "=": () => scale(0.5),
    "-": () => scale(2),
    Escape: () => figure.zoom(),
  };
  const action = actions[key];
  if (action) action();
  return Boolean(action);
}

/** @param {HTMLElement} canvas @param {Controlled} figure */
export function control(canvas, figure) {
  followPointer(canvas, figure);
  canvas.tabIndex = 0;
  canvas.addEventListener("keydown", (event) => {
    const chart = figure.chart();
    if (!chart || event.ctrlKey || event.metaKey || event.altKey) return;
    if (press(event.key, chart, figure)) event.preventDefault();
  });
  // Another chart may have taken the focus by a tap, and with it the pointer that they share.
  canvas.addEventListener("blur", ({ relatedTarget }) => relatedTarget instanceof HTMLCanvasElement || figure.point());
}
