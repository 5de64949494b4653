import { addressOf, inAddress, putInAddress, seriesInAddress } from "./address.js";
import { AlertList, alertText, groupOutages, isOutage, outageText } from "./alert_list.js";
import { Choice, arrange, button, el, link, refill, searchBox, watchPointer } from "./dom.js";
import { counted, listedTime, withCommas } from "./format.js";
import { watchZone } from "./zones.js";

const AT_A_TIME = 50;

/** The latest alerts, or those that are on. The address holds its filter. */
export class AlertPanel {
  #choice = new Choice(() => this.#filter({ alerts: this.#choice.chosen === "On" ? "on" : "" }));
  #search = searchBox("alert-search", "Search alerts", (text) => this.#filter({ "alert-search": text }, "replace"));
  #kind = Object.assign(el("select"), { name: "alert-kind", ariaLabel: "Kind of alert" });
  #list = el("ul", "events");
  #foot = el("p", "note");
  #more = button("Show more", () => {
    this.#most += AT_A_TIME;
    this.#draw();
  });
  element = el(
    "section",
    "card alerts",
    el("div", "toolbar", el("h2", "", "Alerts"), this.#choice.element),
    el("div", "alert-filter", this.#search, this.#kind),
    this.#list,
    this.#more,
    this.#foot,
  );
  #alerts = new AlertList();
  /** @type {WeakMap<Alert, HTMLLIElement>} By the oldest alert of each. */
  #items = new WeakMap();
  #most = AT_A_TIME;
  #isPointedAt = watchPointer(this.#list);
  #hasPage;
  #clockOf;

  /** @param {(series: string) => boolean} hasPage @param {(series: string) => Clock | undefined} clockOf */
  constructor(hasPage, clockOf) {
    this.#hasPage = hasPage;
    this.#clockOf = clockOf;
    this.element.dataset.place = "Alerts";
    this.#kind.addEventListener("change", () => this.#filter({ "alert-kind": this.#kind.value }));
    addEventListener("hashchange", () => this.#draw());
    watchZone(() => this.#draw());
  }

  /** An outage counts once. */
  get countOn() {
    const { active, activeCount } = this.#alerts;
    return groupOutages(active).length + activeCount - active.length;
  }

  /** @param {AlertSummary} summary @param {boolean} [whole] false for an update */
  show(summary, whole = true) {
    this.#alerts.take(summary, whole);
    if (!this.#isPointedAt()) this.#draw();
  }

  /** @param {Record<string, string>} changes @param {"push" | "replace"} [how] */
  #filter(changes, how) {
    putInAddress(changes, how);
    this.#most = AT_A_TIME;
    this.#draw();
  }

  #draw() {
    if (seriesInAddress() !== null) return;
    const { recent, active, sent, activeCount, fired } = this.#alerts;
    const [onlyOn, kind, search] = [inAddress("alerts") === "on", inAddress("alert-kind"), inAddress("alert-search")];
    this.#choice.chosen = onlyOn ? "On" : "Recent";
    this.#choice.offer(["Recent", "On"], (option) => (option === "On" ? `On ${withCommas(this.countOn)}` : option));
    if (this.#search.value !== search) this.#search.value = search;
    const kinds = [...new Set(["", ...Object.keys(fired), kind])];
    refill(this.#kind, ...kinds.map((value) => new Option(value || "All kinds", value)));
    if (this.#kind.value !== kind) this.#kind.value = kind;

    const [known, total] = onlyOn ? [active, activeCount] : [recent, sent];
    const wanted = search.trim().toLowerCase();
    const groups = groupOutages(
      known.filter((alert) => (kind === "" || alert.kind === kind) && alert.series.toLowerCase().includes(wanted)),
    );
    arrange(
      this.#list,
      groups.slice(0, this.#most).map((group) => this.#item(group)),
    );
    this.#more.hidden = groups.length <= this.#most;
    const counts = Object.entries(fired).map(([name, count]) => `${name} ${withCommas(count)}`);
    refill(
      this.#foot,
      groups.length === 0 && (total === 0 ? "None. " : "None matches. "),
      groups.length > this.#most && `The newest ${withCommas(this.#most)} of ${withCommas(groups.length)}. `,
      total > known.length && `The page does not have the oldest ${counted(total - known.length, "alert")}. `,
      counts.length > 0 && `Fired in all: ${counts.join(", ")}.`,
    );
  }

  /** @param {Alert[]} group */
  #item(group) {
    const first = group[group.length - 1];
    const { series, kind, state, time, session } = first;
    const alone = group.length === 1;
    const silent = group.filter((alert) => alert.kind === "stale").length;
    const subject = this.#hasPage(series) ? link(addressOf(series), series) : series;
    const several = silent > 0 ? link("#filter=stale", `${withCommas(silent)} series`) : counted(group.length, "feed");
    // An outage goes by the wall clock, whatever its series' samples do.
    const clock = isOutage(first) ? { zone: this.#clockOf(series)?.zone } : (this.#clockOf(series) ?? {});
    const head = el(
      "div",
      "head",
      el("b", "", alone ? subject : several),
      el("span", "note", `${alone ? kind : "outage"} ${state}`),
      el("time", "note", listedTime(session ?? time, clock)),
    );
    const item = this.#items.get(first) ?? el("li", state === "off" ? "" : kind === "reversion" ? "good" : "warn");
    this.#items.set(first, item);
    refill(item, head, alone ? alertText(first) : outageText(group));
    return item;
  }
}
