// Choosing the lines or the symbol of a file to write a record on, or to read the history of.

import { ask, given } from "./api.js";
import { commitsOn } from "./commits.js";
import { showDialog } from "./dialogs.js";
import { button, fill, h, keyCap, select } from "./dom.js";
import { writeRecord } from "./drafting.js";
import { announce } from "./route.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

/** Gives the `bar` under the file, and `offer`, which takes the file's symbols. @param {Element[]} lines */
export function linePicker(file, code, lines, wantedLine) {
  const { path, text } = file;
  let [from, to, target] = [0, 0, path];
  const write = button("", "w", () => writeRecord(target, verify), "primary");
  const symbols = h("span.symbols");

  /** Line numbers mean what was selected only in the text that was shown. */
  async function verify({ anchors }) {
    if (!/:\d+-\d+$/.test(target) || !anchors.includes(target) || (await ask("file", { path })).text === text) return;
    announce({});
    throw new Error(
      "This file changed after it was shown. Close the form, and select the lines again. Your words are kept.",
    );
  }

  /** With no line, the whole file is chosen. */
  function pick(start, end, symbol = "") {
    [from, to] = [start, end];
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    for (const [at, line] of lines.entries()) line.classList.toggle("picked", first <= at + 1 && at + 1 <= last);
    target = symbol || (first ? `${path}:${first}-${last}` : path);
    const span = first === last ? `line ${first}` : `lines ${first}-${last}`;
    fill(write, `Write on ${symbol ? "this symbol" : first ? span : "this file"}`, keyCap("w"));
    if (!symbol) for (const menu of symbols.querySelectorAll("select")) menu.value = "";
  }

  const numberOf = (node) => Number((node?.closest ? node : node?.parentElement)?.closest(".line")?.dataset.n ?? 0);
  code.addEventListener("click", (event) => {
    const [line, dragged] = [numberOf(event.target), getSelection()];
    const [start, end] = [numberOf(dragged?.anchorNode), numberOf(dragged?.focusNode)];
    if (line && from && (event.shiftKey || (event.pointerType === "touch" && from === to && line !== from))) {
      dragged?.removeAllRanges();
      pick(from, line);
    } else if (start && end && !dragged?.isCollapsed) pick(start, end);
    else if (line && from === line && to === line) pick(0, 0);
    else if (line) pick(line, line);
  });
  code.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return pick(0, 0);
    if (!from || !(event.key in STEPS)) return;
    event.preventDefault();
    const line = Math.min(Math.max(to + STEPS[event.key], 1), lines.length);
    pick(event.shiftKey ? from : line, line);
    lines[line - 1].scrollIntoView({ block: "nearest" });
  });
  code.tabIndex = -1;

  function startPicking() {
    const top = code.closest(".pane").getBoundingClientRect().top;
    const inSight = lines.findIndex((line) => line.getBoundingClientRect().top >= top) + 1;
    if (!from) pick(wantedLine || inSight || 1, wantedLine || inSight || 1);
    code.focus({ preventScroll: true });
    lines[to - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Answers["file_syntax"]["symbols"]} found */
  function offer(found) {
    const choose = (at) => {
      if (!at) return pick(0, 0);
      pick(found[at].line, found[at].end_line, found[at].target);
      lines[from - 1].scrollIntoView({ block: "center" });
    };
    const menu = select(
      "Symbol",
      [["", "Choose a symbol"], ...found.map(({ name }, at) => [`${at}`, name])],
      "",
      choose,
    );
    menu.dataset.key = "o";
    fill(symbols, found.length > 0 && [menu, keyCap("o")]);
  }

  pick(0, 0);
  const showHistory = () => showDialog(target, commitsOn(target, { otherwise: "No commit explains it." }));
  const history = button("History", "h", showHistory);
  const byKeys = button("Select with ↑↓", "v", startPicking, "by-keys");
  return { bar: h("footer.bar", given.writable && write, history, byKeys, symbols), offer };
}
