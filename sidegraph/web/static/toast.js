// The line that says what just happened.

import { byId, empty, fill, h } from "./dom.js";
import { phrase } from "./prose.js";

let timer;

export const failure = (error) => empty("That cannot be shown", h("p", phrase(error.message)));

/** An error is about what was on show, so it leaves with that. */
export function clearError() {
  byId("toast").querySelector(".failed")?.remove();
}

/** @param {string} text @param {{failed?: boolean, action?: HTMLElement | false}} options */
export function toast(text, { failed = false, action } = {}) {
  const close = () => fill(byId("toast"));
  clearTimeout(timer);
  if (!failed) timer = setTimeout(close, 6000);
  const closer = h("button", { onclick: close, "aria-label": "Close" }, "×");
  fill(byId("toast"), h(failed ? "div.failed" : "div", h("span", phrase(text)), action, closer));
}
