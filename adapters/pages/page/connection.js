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
