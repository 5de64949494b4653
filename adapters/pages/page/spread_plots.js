/** The figures of a spread whose ratios are estimated. */
import { quantityText } from "./format.js";
import { historyFigure } from "./time_plots.js";

/** The history of each estimated ratio. @param {SeriesPage} page @returns {FigureSpec[]} */
export function ratioFigures(page) {
  const [fit] = page.fits;
  const { hedge } = fit.estimate;
  return page.ratios.map(({ leg, history }) => {
    const name = `Hedge ratio of ${leg}`;
    const now = hedge && { value: hedge.ratios[leg], low: hedge.low?.[leg], high: hedge.high?.[leg] };
    const interval =
      now && quantityText(now).interval ? "" : ". It has an interval only while the legs' test finds reversion";
    const meaning = `the weight by which ${leg} is subtracted from ${page.about.legs?.[0]}${interval}`;
    const asFit = { ...fit, estimate: { ...fit.estimate, params: { [name]: now } } };
    return historyFigure(page, asFit, { name, unit: "", meaning, history });
  });
}
