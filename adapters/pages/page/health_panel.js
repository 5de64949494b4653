import { card, el, refill, tile } from "./dom.js";
import { NONE, spanText, withCommas } from "./format.js";
import { badge } from "./state.js";

/** @type {Record<string, string>} */
const FEED_TONES = { live: "reverting", waiting: "warming", stale: "stale" };

/** The daemon's own figures, and its feeds. */
export class HealthPanel {
  tiles = el("div", "tiles");
  #feeds = el("ul", "feeds");
  #irregular = el("ul", "caveats");
  element = card("Feeds", this.#feeds, this.#irregular);
  /** @type {DaemonStatus | undefined} */
  #before;
  /** @type {{ticks: number, estimates: number} | undefined} */
  #rates;

  constructor() {
    this.element.dataset.place = "Feeds";
  }

  /** @param {Update} update @param {number} seriesCount @param {number} alertsOn */
  show({ status, irregular, alerts }, seriesCount, alertsOn) {
    const before = this.#before ?? status;
    const seconds = status.uptime - before.uptime;
    if (seconds < 0) this.#rates = undefined;
    if (seconds > 0)
      this.#rates = {
        ticks: (status.ticks - before.ticks) / seconds,
        estimates: (status.estimates - before.estimates) / seconds,
      };
    this.#before = status;
    /** @param {"ticks" | "estimates"} name */
    const rate = (name) => (this.#rates ? withCommas(Math.round(this.#rates[name])) : NONE);
    refill(
      this.tiles,
      tile("Series", withCommas(seriesCount), status.recording ? "from a recording" : ""),
      tile("Ticks /s", rate("ticks"), `${withCommas(status.ticks)} in all`),
      tile("Estimates /s", rate("estimates"), `${withCommas(status.estimates)} in all`),
      tile("Alerts on", withCommas(alertsOn), `${withCommas(alerts.sent)} sent`),
      tile("Up for", spanText(status.uptime), `journal ${status.journal.state}`),
    );
    const feeds = status.feeds.map(({ endpoint, state, silent }) =>
      el(
        "li",
        "",
        badge({ word: state, tone: FEED_TONES[state] }),
        el("code", "", endpoint),
        state !== "live" && el("span", "note", `no tick for ${spanText(silent)}`),
      ),
    );
    refill(this.#feeds, ...feeds);
    refill(
      this.#irregular,
      ...(irregular.length > 0 ? irregular : ["No tick has been lost or skipped."]).map((line) => el("li", "", line)),
    );
  }
}
