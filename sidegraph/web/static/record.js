// One record: its words beside its code, then its chain and its events.

import { ask } from "./api.js";
import { place } from "./code.js";
import { h, section } from "./dom.js";
import { actor, badge, isUnplaced, kindMark, recordLink, recordRow, scopeMark } from "./marks.js";
import { ruleVerdict, triggers } from "./proof.js";
import { phrase } from "./prose.js";
import { address } from "./route.js";
import { anchorsToSettle, concerns, keepHeir, verdictBar } from "./record_actions.js";
import { rivalWords, wording } from "./wording.js";

const VERBS = {
  accept: "Accepted",
  reject: "Dropped",
  retire: "Retired",
  confirm: "Confirmed",
  reanchor: "Re-anchored",
  freeze: "Violations frozen",
  lock: "Locked",
  unlock: "Unlocked",
  undo: "Undo",
  purge: "Purged",
};

export async function recordView(id) {
  const record = await ask("record", { id });
  const words = h("div.words", wording(record), checks(record), evidence(record), related(record));
  const beside = h("div.beside", rivalling(record), code(record));
  return [
    h("article", heading(record), concerns(record), h("div.columns", words, beside, timeline(record))),
    verdictBar(record),
  ];
}

/** @param {Detail} record */
function heading(record) {
  const { author, accepted_by: acceptor, origin } = record;
  const story = [
    author &&
      `${origin ? `Imported from ${[origin.path, origin.heading].filter(Boolean).join(", ")}` : `Written by ${actor(author)}`}, ${record.date}`,
    acceptor && acceptor.kind !== "import" && `accepted by ${actor(acceptor)}`,
    record.included_from && `included from ${record.included_from}, read-only here`,
    origin?.status && record.status === "proposed" && `the document says ${origin.status}`,
  ];
  const tags = record.tags.filter((tag) => !/^suggestion:[0-9a-f]{16}$/.test(tag)).map((tag) => h("span", `#${tag}`));
  return h(
    "header",
    h(
      "p.meta",
      kindMark(record.kind),
      badge(record.status),
      record.locked && badge("locked"),
      scopeMark(record.scope),
      h("code.id", record.id),
      tags,
    ),
    h("h1", phrase(record.title)),
    h("p.byline", story.filter(Boolean).join(" · ")),
  );
}

/** @param {Detail} record */
function code(record) {
  if (record.kind === "domain" && !record.anchors.length) return null;
  if (!record.anchors.length) {
    const reach =
      record.scope === "global" ? "It applies in every repository of yours." : "It applies to the whole repository.";
    const found = record.moments.length ? "It speaks when a trigger fires." : "It is found by its words.";
    return h("p.nowhere", `No anchor. ${record.repo_wide ? reach : found}`);
  }
  const settled = record.anchors.filter((anchor) => !isUnplaced(anchor));
  const drifted = settled.some((anchor) => anchor.changes);
  const first = settled.toSorted((one, other) => Number(!one.changes) - Number(!other.changes));
  return [
    anchorsToSettle(record),
    section(
      drifted ? "What changed in the code" : "The code",
      first.map((anchor) => place(anchor, keepHeir(record, anchor))),
    ),
  ];
}

/** The replay covers both the rule and the triggers, so it stands under the last of them. @param {Detail} record */
function checks(record) {
  const { sentence, today, moments } = record;
  const replayed = triggers(record);
  return [
    sentence && section("Rule", h("p.sentence", sentence), today && ruleVerdict(today), !moments.length && replayed),
    moments.length > 0 && section("When", replayed),
  ];
}

/** @param {Detail} record */
function evidence(record) {
  const fact = ({ id, statement, source, status, scope }) =>
    h(
      "a.card",
      { href: address("records", id) },
      h("span", phrase(statement)),
      h("span.meta", status === "proposed" && badge(status), scopeMark(scope), source),
    );
  const pending = record.status === "proposed" && record.evidence.some((each) => each.status === "proposed");
  return section(
    "Evidence",
    record.evidence.map(fact),
    pending && h("p.faint", "Your verdict also covers the drafts listed here."),
  );
}

/** @param {Detail} record */
function rivalling({ replacing = [], alike = [] }) {
  const replaced = replacing.map((old) => [recordLink(old), differences(old.changes)]);
  const duplicates = alike.map((other) => rivalWords(other));
  return [section("What it would replace", replaced), section("Much like", duplicates)];
}

/** @param {Detail} record */
function related(record) {
  const link = (other) => h("li", other.id === record.id ? h("div.card.this", recordRow(other)) : recordLink(other));
  const told = record.chain.length <= (record.replacing?.length ?? 0) + 1;
  return [
    section("Supports", record.supports.map(recordLink)),
    !told && section("Chain, oldest first", h("ol.chain", record.chain.map(link))),
  ];
}

export function differences(changes) {
  const run = ([sign, text]) => h({ "+": "ins", "-": "del", " ": "span" }[sign], text);
  return h(
    "dl.differences",
    Object.entries(changes).map(([name, runs]) => [h("dt", name), h("dd", runs.map(run))]),
  );
}

/** @param {Detail} record */
function timeline({ events }) {
  const line = (event) =>
    h(
      event.undone ? "li.undone" : "li",
      h("time", new Date(event.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      h(
        "span",
        `${VERBS[event.verb] ?? event.verb} by ${actor(event.by)}`,
        event.undone && " (undone)",
        event.reason && h("q", event.reason),
      ),
    );
  return events.length > 0 && section("Events", h("ol.events", events.map(line)));
}
