// What a record asks of a person, and the buttons that answer it.

import { act, send } from "./acting.js";
import { ask, given, vocabulary } from "./api.js";
import { place } from "./code.js";
import { askLine } from "./dialogs.js";
import { button, h, section } from "./dom.js";
import { editDraft } from "./drafting.js";
import { WORDS, isUnplaced, label, quote, recordedLabel } from "./marks.js";
import { phrase } from "./prose.js";
import { rivalWords } from "./wording.js";

const isOpen = (record) => vocabulary.open.includes(record.status);
/** @param {Detail} record @param {AnchorState} state */
const has = (record, state) => isOpen(record) && record.anchors.some((anchor) => anchor.state === state);
const isOurs = (record) => given.writable && isOpen(record) && !record.included_from;
const shown = ({ id, seal }, more) => ({ id, seal, ...more });

/** @param {Detail} record */
export function concerns(record) {
  const notice = (tone, ...content) => h(`div.notice.${tone}`, content);
  const endsRule = !record.rule && record.replacing?.some((old) => old.changes.rule);
  const rival = (other, at) => rivalWords(other, given.writable && retireRival(record, other, at));
  return [
    record.status === "contested" &&
      notice("bad", "Its verdicts disagree, or one cannot be read. Nobody should trust it until a person rules again."),
    record.forked &&
      notice(
        "warn",
        h("p", "Two branches replaced the same record, and both successors are in force. Its rival:"),
        record.rivals.map(rival),
      ),
    has(record, "drifted") &&
      notice(
        "warn",
        "The code has changed since this was written or last confirmed. Is it still true?",
        record.anchors.some((anchor) => anchor.split) && " It was split: “Still true” keeps the record on every part.",
      ),
    has(record, "unchecked") && notice("warn", "Its file has changed, and its code cannot be compared here."),
    record.refusal && notice("bad", "It cannot be accepted. ", phrase(record.refusal)),
    endsRule && notice("warn", "It carries no rule, so accepting it ends the rule of the record that it replaces."),
    !isOpen(record) &&
      notice("", "This is no longer in force. ", record.reason && ["The reason given: ", h("q", record.reason)]),
  ];
}

/** The digits pick among the candidates of the first ambiguous anchor. @param {Detail} record */
export function anchorsToSettle(record) {
  const unsettled = record.anchors.filter(isUnplaced);
  const first = unsettled.find((anchor) => anchor.candidates.length);
  const settles = isOurs(record);
  return unsettled.map((anchor) => {
    const name = recordedLabel(anchor);
    const move = (how, to) =>
      how("reanchor", shown(record, { old: name, new: to }), `Anchored ${quote(record)} to ${to}.`);
    const question = {
      heading: `Where is ${name} now?`,
      hint: "A path, folder/, path:12-18 or path::Class.method",
      verb: "Anchor",
      required: true,
    };
    const elsewhere = button(
      "Point elsewhere…",
      anchor === unsettled[0] ? "p" : null,
      () => askLine(question, (target) => move(send, target)),
      "small",
    );
    const remove = () => act("unanchor", shown(record, { old: name }), `Removed ${name} from ${quote(record)}.`);
    const removal = record.anchors.length > 1 ? "Remove" : "Remove, and leave it with no anchor";
    const pick = (each, at) =>
      button(
        "This one",
        anchor === first && at < 9 ? `${at + 1}` : null,
        () => move(act, each.target),
        "small.primary",
      );
    return section(
      anchor.candidates.length ? "Which of these is the code now?" : "Its code is gone",
      place(anchor, settles && h("span.choices", elsewhere, button(removal, null, remove, "small"))),
      anchor.candidates.map((each, at) => place(each, settles && pick(each, at))),
    );
  });
}

/** The button that narrows split code to one heir. The digits are its own unless an anchor is ambiguous. */
export function keepHeir(record, heir) {
  if (!heir.split || !isOurs(record)) return null;
  const number = record.anchors.filter((anchor) => anchor.split).indexOf(heir) + 1;
  const move = shown(record, { old: recordedLabel(heir), new: label(heir) });
  const keep = () => act("reanchor", move, `Kept ${quote(record)} on ${label(heir)} alone.`);
  return button("Keep only this part", number < 10 && !has(record, "ambiguous") ? `${number}` : null, keep, "small");
}

/** @param {Detail} record */
export function verdictBar(record) {
  if (!given.writable || !isOpen(record)) return null;
  if (record.included_from)
    return h(
      "footer.bar",
      button("Retire in this project", "r", () => retire(record)),
    );
  const waiting = vocabulary.waiting.includes(record.status);
  const acceptable = waiting && !record.refusal;
  const accept = (freeze) => () => act("accept", shown(record, { freeze }), `Accepted ${quote(record)}.`);
  const isUncheckedFile = record.anchors.some(({ state, kind }) => state === "unchecked" && kind === "file");
  const confirm = () => act("confirm", shown(record), `Confirmed ${quote(record)}.`);
  const promote = () => act("promote", shown(record), `Copied ${quote(record)} into the project, as a draft.`);
  return h(
    "footer.bar",
    acceptable && button("Accept", "a", accept(false), "primary"),
    acceptable &&
      record.today?.verdict === "violated" &&
      button("Accept, and freeze these violations", "f", accept(true)),
    (has(record, "drifted") || isUncheckedFile) && button("Still true", "c", confirm, waiting ? "" : "primary"),
    !record.locked && button("Edit", "e", () => edit(record)),
    waiting && button("Drop", "d", () => drop(record)),
    !waiting && !record.locked && button("Retire", "r", () => retire(record)),
    record.scope !== "project" && button("Promote to the project", null, promote),
  );
}

function retireRival(record, rival, at) {
  const reason = `A fork was settled in favour of ${record.id}.`;
  const retireIt = () => act("retire", shown(rival, { reason }), `Retired the rival, ${quote(rival)}.`);
  return button("Retire the rival", at ? null : "x", retireIt, "primary");
}

/** If the record changes meanwhile, the form stays, and its next save applies the changed fields to the new version. */
function edit(record) {
  const hold = record.status === "proposed";
  let base = record;
  async function save(changes) {
    try {
      await send("edit", shown(base, { changes, hold }), `Reworded ${quote(base)}.`);
    } catch (error) {
      if (!error.changed) throw error;
      base = await latestVersion(base.id);
      const now = `It is now ${quote(base)} (${WORDS[base.status] ?? base.status}).`;
      throw new Error(`This record changed while you were typing. ${now} Save again to apply your changes to that.`);
    }
  }
  const about = {
    id: record.id,
    heading: `Edit this ${record.kind}`,
    verb: hold ? "Save the draft" : "Replace the record",
  };
  editDraft(record.draft, about, save, [record.id, ...record.supersedes]);
}

async function latestVersion(id) {
  const record = await ask("record", { id });
  return record.superseded_by.length ? latestVersion(record.superseded_by[0]) : record;
}

function drop(record) {
  const question = {
    heading: `Drop ${quote(record)}`,
    hint: "Why? Whoever proposes it again is told this.",
    verb: "Drop",
  };
  askLine(question, (reason) => send("drop", shown(record, { reason }), `Dropped ${quote(record)}.`));
}

function retire(record) {
  const question = {
    heading: `Retire ${quote(record)}`,
    hint: "Why does it no longer hold?",
    verb: "Retire",
    required: true,
  };
  askLine(question, (reason) => send("retire", shown(record, { reason }), `Retired ${quote(record)}.`));
}
