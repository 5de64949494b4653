const RETRY_MS = 1000;
/** Updates come every second. */
const PATIENCE_MS = 5000;

/**
 * Follows the daemon's events, and comes back after any failure. A hidden page lets go of its stream, since a
 * browser opens only six connections to one server.
 * @param {(update: Update, whole: boolean) => void} onUpdate
 * @param {() => void} onLost
 */
export function follow(onUpdate, onLost) {
  /** @type {EventSource | undefined} */
  let stream;
  let timer = 0;

  /** @param {() => void} action @param {number} delay */
  const schedule = (action, delay) => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
  const lose = () => {
    stream?.close();
    schedule(open, RETRY_MS);
    onLost();
  };
  const open = () => {
    stream?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    stream = new EventSource("api/events");
    stream.addEventListener("error", lose);
    schedule(lose, PATIENCE_MS);
    for (const name of ["overview", "update"]) {
      stream.addEventListener(name, ({ data }) => {
        schedule(lose, PATIENCE_MS);
        onUpdate(JSON.parse(data), name === "overview");
      });
    }
  };
  document.addEventListener("visibilitychange", open);
  open();
}

/**
 * Gives the page of a series, or else why there is none.
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {Promise<{answer?: SeriesPage, failure?: string}>}
 */
export async function fetchPage(path, signal) {
  try {
    const response = await fetch(path, { signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
    if (response.ok) return { answer: await response.json() };
    // The daemon gives its reason as plain text; a proxy may give a whole page.
    const isPlain = response.headers.get("content-type")?.startsWith("text/plain");
    const reason = isPlain ? (await response.text()).replace(/(; try again)?\s*$/, "") : response.statusText;
    return { failure: `the answer was ${response.status}${reason && ` (${reason})`}` };
  } catch {
    return { failure: "no answer came" };
  }
}
