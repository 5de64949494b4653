import { Choice, el, link, refill } from "./dom.js";
import { sentence, timeText, withCommas } from "./format.js";
import { addressOf } from "./shell.js";

/** The latest alerts, or those that are on. */
export class AlertPanel {
  #choice = new Choice(() => this.#summary && this.show(this.#summary));
  #list = el("ul", "events");
  #foot = el("p", "note");
  element = el(
    "section",
    "card alerts",
    el("div", "toolbar", el("h2", "", "Alerts"), this.#choice.element),
    this.#list,
    this.#foot,
  );
  /** @type {AlertSummary | undefined} */
  #summary;
  #hasPage;

  /** @param {(series: string) => boolean} hasPage */
  constructor(hasPage) {
    this.#hasPage = hasPage;
  }

  /** @param {AlertSummary} summary */
  show(summary) {
    this.#summary = summary;
    this.#choice.offer(["Recent", "On"], (option) =>
      option === "On" ? `On ${withCommas(summary.active_count)}` : option,
    );
    const [alerts, total] =
      this.#choice.chosen === "On" ? [summary.active, summary.active_count] : [summary.recent, summary.sent];
    refill(this.#list, ...alerts.map((alert) => this.#item(alert)));
    const fired = Object.entries(summary.fired).map(([kind, count]) => `${kind} ${withCommas(count)}`);
    refill(
      this.#foot,
      total === 0 && "None. ",
      total > alerts.length && `The newest ${withCommas(alerts.length)} of ${withCommas(total)}. `,
      fired.length > 0 && `Fired in all: ${fired.join(", ")}.`,
    );
  }

  /** @param {Alert} alert */
  #item({ series, kind, state, time, text }) {
    const name = el("b", "", this.#hasPage(series) ? link(addressOf(series), series) : series);
    const head = el("div", "head", name, el("span", "note", `${kind} ${state}`), el("time", "note", timeText(time)));
    return el("li", state === "off" ? "" : kind === "reversion" ? "good" : "warn", head, sentence(text));
  }
}
