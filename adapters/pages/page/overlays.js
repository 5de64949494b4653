/** What a figure paints besides its lines: a grid of densities, shaded spells, and marks. */

/** The height of the strip above a chart in which the marks of one kind stand. */
export const LANE = 8;

/** @param {string} name @param {number} [opacity] */
export function colourOf(name, opacity = 1) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const alpha = Math.round(255 * opacity).toString(16);
  return hex + alpha.padStart(2, "0");
}

/** Colour goes as the root of the density, so that the tails show. @param {Drawing} chart @param {Grid} grid */
export function drawGrid({ ctx, chartArea: area }, { x, y, values }) {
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

/** However short a spell, it is a pixel wide. @param {Drawing} chart */
export function drawSpells({ ctx, scales: { x }, chartArea: area, data }) {
  ctx.save();
  for (const { from, to, colour } of data.spells) {
    const [left, right] = [Math.max(from, x.min), Math.min(to, x.max)].map((end) => x.getPixelForValue(end));
    ctx.fillStyle = colourOf(colour, 0.13);
    ctx.fillRect(left, area.top, Math.max(1, right - left), area.height);
  }
  ctx.restore();
}

/** Each kind of alert has a lane, so that a frequent one hides no other. @param {Mark[]} marks */
export const lanesOf = (marks) => [...new Set(marks.filter(({ dashed }) => !dashed).map(({ label }) => label))].sort();

/** A start is a filled head, and an end a ring. Where a kind has many, they get no lines. @param {Drawing} chart */
export function drawMarks({ ctx, scales, chartArea: area, data: { marks } }) {
  const lanes = lanesOf(marks);
  ctx.save();
  for (const label of new Set(marks.map((mark) => mark.label))) {
    const ofKind = marks.filter((mark) => mark.label === label);
    const { colour, dashed } = ofKind[0];
    const crowded = ofKind.length > area.width / 40;
    const y = area.top - LANE * (lanes.indexOf(label) + 0.5);
    const [lines, starts, ends] = [new Path2D(), new Path2D(), new Path2D()];
    for (const mark of ofKind) {
      const x = Math.round(scales.x.getPixelForValue(mark.x)) + 0.5;
      if (mark.ends) {
        ends.moveTo(x + 2, y);
        ends.arc(x, y, 2, 0, 2 * Math.PI);
        continue;
      }
      if (dashed || !crowded) lines.addPath(new Path2D(`M${x} ${area.top}V${crowded ? area.top + 8 : area.bottom}`));
      if (!dashed) starts.addPath(new Path2D(`M${x - 3.5} ${y - 3}h7l-3.5 6z`));
    }
    ctx.strokeStyle = colourOf(colour, 0.75);
    ctx.fillStyle = colourOf(colour);
    ctx.setLineDash(dashed ? [3, 3] : []);
    ctx.stroke(lines);
    ctx.stroke(ends);
    ctx.fill(starts);
  }
  ctx.restore();
}
