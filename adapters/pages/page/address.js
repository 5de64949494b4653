/** What the page shows stands after the "#" of its address, so that a view can be bookmarked or sent. */
import { link } from "./dom.js";

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} series */
export const addressOf = (series) => `#${new URLSearchParams({ series })}`;

/** Null on the overview. */
export const seriesInAddress = () => parameters().get("series");

/** Empty if the address does not have it. @param {string} name */
export const inAddress = (name) => parameters().get(name) ?? "";

let lastOverview = "#";

/** Call it whenever the address has changed. */
export function noteAddress() {
  if (seriesInAddress() === null) lastOverview = `#${parameters()}`;
}

/**
 * Changes the address in silence. An empty value leaves it.
 * @param {Record<string, string>} changes
 * @param {"push" | "replace"} [how] whether Back undoes it
 */
export function putInAddress(changes, how = "push") {
  const next = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") next.delete(name);
    else next.set(name, value);
  }
  if (`${next}` === `${parameters()}`) return;
  if (how === "push") history.pushState(null, "", `#${next}`);
  else history.replaceState(null, "", `#${next}`);
  noteAddress();
}

/** A link to the overview as it was left. @param {string} text */
export function overviewLink(text) {
  const made = link("#", text);
  made.addEventListener("click", () => made.setAttribute("href", lastOverview));
  return made;
}
