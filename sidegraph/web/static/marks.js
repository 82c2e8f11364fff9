// The small labels that say what a record is, and where.

import { given, vocabulary } from "./api.js";
import { h } from "./dom.js";
import { phrase } from "./prose.js";
import { address } from "./route.js";

const TONES = {
  good: ["accepted", "holds"],
  warn: ["proposed", "drifted", "unchecked", "ambiguous", "unprovable", "fork", "revert"],
  bad: ["contested", "lost", "violated", "missing", "blocking"],
};
export const WORDS = { proposed: "draft", rejected: "dropped" };
const SCOPES = {
  personal: "Only you see this, in this repository. It is not committed.",
  global: "Only you see this, in every repository. It is not committed.",
  session: "Only one agent conversation sees this, for a day.",
};

/** @param {Anchor} anchor */
export const isUnplaced = ({ state }) => state === "ambiguous" || state === "lost";

export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** The draft of a fact has only its statement. */
export const titleOf = (draft) => draft.title ?? draft.statement;
export const quote = (draft) => `“${shorten(titleOf(draft), 60)}”`;

export function badge(state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state));
  return h(`span.badge.${tone ?? ""}`, WORDS[state] ?? state);
}

export const kindMark = (kind) => h("span.kind", { "data-kind": kind }, kind);

export function scopeMark(scope) {
  return scope !== "project" && h("span.badge.private", { title: SCOPES[scope] }, `${scope} note`);
}

/** @param {Row} record @param {Status} usual The status that goes without saying in this place. */
export function marks(record, usual = "accepted") {
  const { kind, status, scope, forked, anchor } = record;
  const trouble = anchor && anchor.state !== "current" && vocabulary.open.includes(status);
  return [
    kindMark(kind),
    status !== usual && badge(status),
    forked && badge("fork"),
    trouble && badge(anchor.state),
    scopeMark(scope),
    record.included_from && h("span.badge.private", { title: `From ${record.included_from}` }, "included"),
  ];
}

/** @param {Name} name */
export function label({ path, symbol, kind, line, end_line: endLine }) {
  if (kind === "lines") return line ? `${path}:${line}-${endLine}` : path;
  if (symbol) return `${path}${kind === "heading" ? "#" : "::"}${symbol}`;
  return kind === "folder" ? `${path || "."}/` : path;
}

/** @param {Anchor} anchor */
export function recordedLabel({ recorded, kind, recorded_lines: lines }) {
  return label({ ...recorded, kind, line: lines?.[0], end_line: lines?.[1] });
}

export function actor({ kind, name }) {
  if (kind === "person") return name || "a person";
  return `${{ agent: "an agent", script: "a script", policy: "the policy", import: "an import" }[kind] ?? kind}${name && ` (${name})`}`;
}

/** @param {Row} record @param {Status} [usual] */
export function recordRow(record, usual) {
  return [h("span.title", phrase(record.title)), h("span.meta", marks(record, usual), placeMark(record.anchor))];
}

/** An anchor without its folders. Code that was not found goes by the name that was written down. */
export function placeMark(anchor) {
  if (!anchor) return null;
  const name = isUnplaced(anchor) ? { ...anchor.recorded, kind: anchor.kind } : anchor;
  return h("span.place", label({ ...name, path: name.path.replace(/.*\//, "") }));
}

export function recordLink(record) {
  return h("a.card", { href: address("records", record.id) }, recordRow(record));
}

export function fileLink(path, line, text = line ? `${path}:${line}` : path) {
  if (given.exported && !Object.hasOwn(given.answers.file, path)) return h("span.path", text);
  return h("a.path", { href: address("files", path, line) }, text);
}
