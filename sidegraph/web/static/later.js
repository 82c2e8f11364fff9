// Parts of a view that are slow to work out, and so arrive after the rest.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";
import { phrase } from "./prose.js";

const SETTLED = 120; // Milliseconds. Someone who is stepping through a list has moved on by then.
const STEPPING = 600; // Milliseconds. Someone who left the last item sooner may well leave this one too.
let lastShown = -Infinity;

/**
 * An element that asks once it is on show, and is then filled with what `draw` makes of the answer.
 * @type {<Call extends keyof Answers>(call: Call, args: object, draw: (answer: Answers[Call]) => any, meanwhile?: any) => HTMLElement}
 */
export function later(call, args, draw, meanwhile) {
  const element = h("div.later", meanwhile);
  const now = performance.now();
  const load = async () => {
    lastShown = now;
    if (!element.isConnected) return;
    try {
      fill(element, draw(await ask(call, args)));
    } catch (error) {
      fill(element, meanwhile, h("p.problem", phrase(error.message)));
    }
  };
  setTimeout(load, now - lastShown < STEPPING ? SETTLED : 0);
  return element;
}
