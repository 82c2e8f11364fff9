// A key presses the control that names it in `data-key`, the view's own first. No press rules on what nobody has read.

/** Milliseconds. Nobody reads a record, or sees that a key did nothing, in less. */
export const GLANCE = 400;

const ARROWS = { ArrowDown: "j", ArrowUp: "k" };
const ENTERED = "input:not([type=checkbox]), select";
const BUSY = "[aria-busy=true]";
let afterG = false;
let missedAt = -Infinity;

export function listenToKeys() {
  addEventListener("keydown", pressControl);
  addEventListener("click", stopStrayClick, { capture: true });
  new MutationObserver(catchFocus).observe(document.body, { childList: true, subtree: true });
}

/** Focus that has lost its element goes to what is being read. Space and the arrows scroll it, and Tab goes on in it. */
function catchFocus() {
  if (document.activeElement !== document.body) return;
  const reading = document.querySelector("dialog[open]") ?? document.querySelector(".pane, .stage");
  /** @type {HTMLElement} */ (reading)?.focus({ preventScroll: true });
}

function pressControl(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const key = meaning(event);
  const selector = key && `[data-key="${CSS.escape(afterG ? `g ${key}` : key)}"]`;
  const control = key && (document.querySelector(`main ${selector}`) ?? document.querySelector(selector));
  afterG = key === "g";
  // What follows a key that came too early was meant for the form or the search that it should have opened.
  const typingOn = event.timeStamp - missedAt < GLANCE;
  if (typingOn || control?.closest(BUSY)) missedAt = event.timeStamp;
  if (!control) return;
  event.preventDefault();
  const moves = control.closest("aside, #tabs");
  if (control.closest(BUSY) || (typingOn && !moves) || (event.repeat && !"jk".includes(key))) return;
  if (!control.matches(ENTERED)) return control.click();
  control.focus();
  control.select?.();
}

/** The second half of a double click may fall on a button that was not there for the first. */
function stopStrayClick(event) {
  const control = event.target.closest("button");
  if (!control || !(control.closest(BUSY) || (event.detail > 1 && !control.closest("aside")))) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Only Escape leaves the search box, so words that are typed after Enter are still words. */
function meaning({ key, target }) {
  if (target.matches(ENTERED)) {
    if (key === "Escape") target.blur();
    catchFocus();
    return target.matches("input") ? ARROWS[key] : null;
  }
  return (target.closest(".list") && ARROWS[key]) || key;
}
