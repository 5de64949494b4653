/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element. Strings become text and are never parsed, which is what keeps a symbol from being markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [classes]
 * @param {...Child} children
 */
export function el(tag, classes = "", ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, ...children);
  return made;
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/**
 * As `fill`, but what is there stays if it is the same, so that a click or a selection survives a refresh.
 * @param {Element} parent
 * @param {...Child} children
 */
export function refill(parent, ...children) {
  const fresh = /** @type {Element} */ (parent.cloneNode());
  fill(fresh, ...children);
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

/**
 * Makes these lasting elements the children. The one with the focus would lose it by moving, so the others move round it.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(/** @type {Node[]} */ (children));
  for (const child of [...parent.childNodes]) {
    if (!wanted.has(child)) child.remove();
  }
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || (child.parentNode === parent && child.contains(document.activeElement)))
      next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** Gives a test of whether the reader is aiming at the element, so that what it holds should not move. @param {Element} element */
export function watchPointer(element) {
  const AIM_MS = 2000;
  let movedAt = Number.NEGATIVE_INFINITY;
  let pressed = false;
  const note = () => {
    movedAt = performance.now();
  };
  const release = () => {
    if (pressed) note();
    pressed = false;
  };
  element.addEventListener("pointermove", note);
  element.addEventListener("pointerdown", () => {
    pressed = true;
  });
  for (const event of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(event, release);
  return () => pressed || performance.now() - movedAt < AIM_MS;
}

/** @param {string} name @param {string} label @param {(text: string) => void} onInput */
export function searchBox(name, label, onInput) {
  const made = Object.assign(el("input"), { type: "search", name, placeholder: label, ariaLabel: label });
  made.addEventListener("input", () => onInput(made.value));
  return made;
}

/** @param {string} label @param {() => void} action @param {string} [classes] */
export function button(label, action, classes = "") {
  const made = el("button", classes, label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** @param {string} href @param {string} text */
export function link(href, text) {
  const made = el("a", "", text);
  made.href = href;
  return made;
}

/** @param {string} title @param {...Child} children */
export function card(title, ...children) {
  return el("section", "card", el("h2", "", title), ...children);
}

/** @param {string} label @param {Child} value @param {Child} [note] */
export function tile(label, value, note) {
  return el("div", "tile", el("div", "label", label), el("div", "value", value), el("div", "note", note));
}

/** A row of buttons, one of which is chosen. */
export class Choice {
  element = el("div", "choice");
  chosen = "";
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();
  #onChoose;

  /** @param {() => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
  }

  /** The first is chosen until another is. @param {string[]} options @param {(option: string) => string} [label] */
  offer(options, label = (option) => option) {
    if (!options.includes(this.chosen)) this.chosen = options[0];
    const buttons = options.map((option) => {
      const made = this.#buttons.get(option) ?? button(option, () => this.#choose(option));
      this.#buttons.set(option, made);
      refill(made, label(option));
      made.setAttribute("aria-pressed", String(option === this.chosen));
      return made;
    });
    arrange(this.element, buttons);
  }

  /** @param {string} option */
  #choose(option) {
    this.chosen = option;
    this.#onChoose();
  }
}
