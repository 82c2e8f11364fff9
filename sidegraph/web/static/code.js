// Code, diffs, and the places that a record is anchored to.

import { ALL, ask, given } from "./api.js";
import { count, growing, h, section } from "./dom.js";
import { later } from "./later.js";
import { badge, fileLink, isUnplaced, label, recordedLabel, shorten } from "./marks.js";

const KINDS = { lines: "lines", key: "key", glob: "glob", exclusion: "exception", package: "package" };

/** @param {any[]} lines @param {number} first @param {(line: number) => string} styleOf Gives a line's class. */
export function numbered(lines, first, styleOf = () => "") {
  return h(
    "div.lines",
    lines.map((line, at) => h(`div.line.${styleOf(first + at)}`, { "data-n": first + at }, line)),
  );
}

/** Cuts a line into text and coloured spans, from the column `from` on. @param {Colour[]} colours */
export function paint(line, colours = [], from = 0) {
  const letters = [...line];
  let at = from;
  const upTo = (end) => {
    const start = at;
    at = Math.max(at, end);
    return letters.slice(start, at).join("");
  };
  return [colours.map(([start, end, style]) => [upTo(start), h(`span.syntax-${style}`, upTo(end))]), upTo(Infinity)];
}

export function place(anchor, ...controls) {
  const gone = isUnplaced(anchor);
  const linked = !gone && anchor.in_file !== false;
  const name = gone ? recordedLabel(anchor) : label(anchor);
  const caption = h(
    "figcaption",
    linked ? fileLink(anchor.path, anchor.line, name) : h("span.path", name),
    anchor.kind in KINDS && badge(KINDS[anchor.kind]),
    anchor.kind === "lines" && anchor.symbol && h("span.faint", `in ${anchor.symbol}`),
    anchor.guessed && badge("only a guess"),
    anchor.by_agent && badge("placed by an agent"),
    anchor.state && anchor.state !== "current" && badge(anchor.state),
    controls,
  );
  const moved = !gone && anchor.recorded && recordedLabel(anchor) !== label(anchor);
  return h(
    "figure.code",
    caption,
    anchor.changes && !anchor.split ? diff(anchor) : anchor.code && excerpt(anchor),
    anchor.changes &&
      anchor.split &&
      h("details", h("summary.aside", "Against the code before the split"), diff(anchor)),
    ["glob", "package"].includes(anchor.kind) && !given.exported && coverage(anchor.path),
    moved &&
      h("p.aside", `${anchor.split ? "Split" : anchor.guessed ? "Guessed" : "Followed"} from ${recordedLabel(anchor)}`),
  );
}

/** A place in a past commit is no link, since today's file has other lines. @param {Page<Finding>} found */
export function findings(found, whole, most = 20, longest = Infinity) {
  const place = ({ commit, path, line }) =>
    commit ? [h("code", commit.slice(0, 8)), " ", h("span.path", `${path}:${line}`)] : fileLink(path, line);
  return growing("ul.findings", found, most, (each) => [place(each), " ", shorten(each.text ?? "", longest)], whole);
}

function coverage(target) {
  const whole = () => ask("coverage", { target, ...ALL });
  return later("coverage", { target }, (files) =>
    h("div.aside", `It matches ${count(files.total, "file")} today.`, findings(files, whole, 5)),
  );
}

/** @param {Page<Violation>} violations */
export function brokenRules(violations, whole) {
  const text = ({ to, title, frozen }) =>
    ` ${to ? `imports ${to}, ` : ""}against “${title}”${frozen ? " (frozen)" : ""}`;
  const draw = (each) => [fileLink(each.path, each.line), text(each)];
  return section("Broken rules", growing("ul.findings", violations, 5, draw, whole));
}

function excerpt({ code, colours = [], line: first }) {
  const lines = code.trimEnd().split("\n");
  const cut = lines.at(-1) === "…" && lines.pop();
  const indent = lines[0].match(/^\s*/)[0];
  const flush = lines.map((line, at) => paint(line, colours[at], line.startsWith(indent) ? indent.length : 0));
  return [numbered(flush, first ?? 1), cut && h("p.aside", "It goes on in the file.")];
}

function diff({ changes, diff_colours: colours = [] }) {
  const lines = changes.trimEnd().split("\n");
  const styles = { "+": "added", "-": "removed" };
  const shown = lines.map((line, at) =>
    line.startsWith("@@")
      ? h("div.line", { "data-n": "⋯" })
      : h(`div.line.${styles[line[0]] ?? ""}`, { "data-n": line[0] }, paint(line.slice(1), colours[at])),
  );
  return h("div.lines.diff", shown.slice(lines.findIndex((line) => line.startsWith("@@")) + 1));
}
