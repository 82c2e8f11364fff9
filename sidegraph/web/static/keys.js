// A key presses the control that names it in `data-key`, the view's own first. One in a part that is loading does nothing.

const ARROWS = { ArrowDown: "j", ArrowUp: "k" };
let afterG = false;

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const key = meaning(event);
    const selector = key && `[data-key="${CSS.escape(afterG ? `g ${key}` : key)}"]`;
    const control = key && (document.querySelector(`main ${selector}`) ?? document.querySelector(selector));
    afterG = key === "g";
    if (!control) return;
    event.preventDefault();
    // A key that is held down may move through a list, but must not rule on records that nobody has read.
    if (control.closest("[aria-busy=true]") || (event.repeat && !"jk".includes(key))) return;
    if (!control.matches("input")) return control.click();
    control.focus();
    control.select();
  });
}

function meaning({ key, target }) {
  if (target.matches("input")) {
    if (key === "Escape" || key === "Enter") target.blur();
    return ARROWS[key];
  }
  if (target.matches("select")) return null;
  return (target.closest(".list") && ARROWS[key]) || key;
}
