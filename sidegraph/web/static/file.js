// A file, with its records, its rules and its history in the margin.

import { ask, given } from "./api.js";
import { numbered, paint } from "./code.js";
import { commitsOn } from "./commits.js";
import { button, count, fill, h, section } from "./dom.js";
import { later } from "./later.js";
import { badge, marks } from "./marks.js";
import { linePicker } from "./picking.js";
import { phrase } from "./prose.js";
import { address } from "./route.js";

const HOW = "Click a line to select it, and Shift-click for more.";
const SHORT = 40; // Lines.

export async function fileView(path, wantedLine) {
  const file = await ask("file", { path });
  const notes = (stretch) => stretch.records.map((id) => note(file.records[id], stretch));
  const placed = file.text ? file.stretches.filter((stretch) => stretch.line) : [];
  const others = file.stretches.filter((stretch) => !placed.includes(stretch));
  const styleOf = (n) =>
    n === wantedLine ? "wanted" : placed.some((each) => each.line <= n && n <= each.end_line) ? "governed" : "";
  const texts = file.text.replace(/\r?\n$/, "").split(/\r?\n/);
  const lines = [...numbered(texts, 1, styleOf).children];
  const annotated = h("div.annotated");
  const annotate = margin(annotated, lines);
  annotate([...placed.map((stretch) => [stretch.line, notes(stretch)]), [1, commitsOn(path, { open: false })]]);
  const picker = given.exported ? null : linePicker(file, annotated, lines, wantedLine);

  /** @param {Answers["file_syntax"]} syntax */
  function colour({ colours, symbols }) {
    for (const [at, line] of lines.entries()) if (colours[at]?.length) fill(line, paint(texts[at], colours[at]));
    picker?.offer(symbols);
  }

  /** @param {Answers["file_rules"]} rules */
  function checked(rules) {
    const breaches = rules.flatMap((rule) => rule.breaches.map((each) => ({ rule, ...each })));
    for (const { line, frozen } of breaches) lines[line - 1]?.classList.add(frozen ? "tolerated" : "breaking");
    if (file.text && breaches.length) annotate(breaches.map((each) => [each.line, breach(each)]));
    const broken = rules.filter((rule) => rule.breaches.length).length;
    const heading = broken ? `Rules: it breaks ${count(broken, "rule")}` : "Rules";
    return rules.length > 0 && section(heading, h("div.notes", rules.map(ruleNote)));
  }

  const jump = ({ symbol, line, end_line: end }) =>
    button(symbol ?? `Lines ${line}-${end}`, null, () => lines[line - 1].scrollIntoView(), "chip");
  const total = Object.keys(file.records).length;
  const tally = total > 0 && `${count(total, "record")} on it and its folders, counting drafts. `;
  const article = h(
    "article.file",
    h("header", h("h1.path", path), h("p.byline", tally, file.note || (picker && HOW))),
    later("file_rules", { path }, checked),
    others.length > 0 && section(file.text ? "On the whole file" : "Records", h("div.notes", others.map(notes))),
    lines.length > SHORT && section("Jump to", placed.map(jump)),
    file.text && [annotated, later("file_syntax", { path }, colour)],
  );
  return [article, picker?.bar];
}

/** Gives a function that adds notes, as pairs of a line's number and what stands beside that line. */
function margin(into, lines) {
  const notes = new Map().set(1, []);
  return (added) => {
    for (const [line, content] of added) notes.set(line, [...(notes.get(line) ?? []), content]);
    const starts = [...notes.keys()].sort((one, other) => one - other);
    const part = (start, at) => [
      h("div.margin", notes.get(start)),
      h("div.lines", blocks(lines.slice(start - 1, (starts[at + 1] ?? Infinity) - 1))),
    ];
    fill(into, starts.map(part));
  };
}

/** Until the pane is scrolled, the browser lays out only the first blocks. */
function blocks(lines) {
  return Array.from({ length: Math.ceil(lines.length / SHORT) }, (_, at) => {
    const block = h("div.block", lines.slice(at * SHORT, (at + 1) * SHORT));
    block.style.setProperty("--lines", `${block.children.length}`);
    return block;
  });
}

function card({ id, title }, meta, gist) {
  const content = [h("span.meta", meta), h("span.title", phrase(title)), gist && h("span.gist", phrase(gist))];
  return h("a.card", { href: address("records", id) }, content);
}

function note(record, { symbol }) {
  return card(record, [marks(record), symbol && h("span.place", symbol)], record.gist);
}

function ruleNote(rule) {
  const live = rule.breaches.filter((each) => !each.frozen);
  const state = live.length ? "violated" : rule.breaches.length ? "frozen" : "not broken here";
  const lines = (live.length ? live : rule.breaches).map((each) => each.line).join(", ");
  return card(rule, [badge(state), lines && h("span.place", `at line ${lines}`)], rule.sentence);
}

/** It is one line high, since breaches often follow each other. */
function breach({ rule, text, frozen }) {
  const link = { href: address("records", rule.id), title: `${rule.title}: this line ${text}` };
  return h(frozen ? "a.breach.warn" : "a.breach.bad", link, frozen ? "Frozen: " : "Breaks: ", phrase(rule.title));
}
