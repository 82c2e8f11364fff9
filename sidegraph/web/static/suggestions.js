// Guesses mined from the history and the code. None is a record until a person accepts it.

import { act, send } from "./acting.js";
import { ask, given } from "./api.js";
import { place } from "./code.js";
import { askLine } from "./dialogs.js";
import { button, empty, h, section } from "./dom.js";
import { editDraft } from "./drafting.js";
import { badge, kindMark, placeMark, quote, recordLink, titleOf } from "./marks.js";
import { phrase } from "./prose.js";
import { pageOf } from "./snapshot.js";
import { showSplit } from "./split.js";
import { wording } from "./wording.js";

const SOURCES = {
  revert: "from a revert",
  fixes: "fixed again and again",
  comment: "from a comment",
  duplicate: "duplicate records",
  conflict: "records in conflict",
};

/** Mining can take seconds, so it is done once each time that the view opens. */
export function suggestionsView(into, opened) {
  const [mined, settled] = [ask("suggestions"), new Set()];
  async function load({ limit, through }) {
    const { rows, notes } = await mined;
    const open = rows.filter((each) => !settled.has(each.id));
    return { ...pageOf(open, limit, through), notes };
  }
  const shown = (id, suggestion) =>
    suggestion ? detail(suggestion, () => settled.add(id)) : empty("This is no longer suggested");
  showSplit(into, opened, { view: "suggestions", noun: "suggestion", load, row, detail: shown, nothing });
}

function row({ title, kind, anchors }) {
  return [h("span.title", phrase(title)), h("span.meta", badge(SOURCES[kind] ?? kind), placeMark(anchors[0]))];
}

async function detail({ id, kind, title, evidence, draft }, settle) {
  const { anchors } = await ask("code", { places: draft.anchors ?? [] });
  const replaced = await Promise.all((draft.supersedes ?? []).map((old) => ask("record", { id: old })));
  const heading = h(
    "header",
    h("p.meta", kindMark(draft.kind), badge("suggestion"), SOURCES[kind]),
    h("h1", phrase(titleOf(draft))),
    h("p.byline", "A guess. No agent is told of it unless you accept it."),
  );
  const words = h(
    "div.words",
    wording(draft),
    draft.rule && section("Rule", h("pre", JSON.stringify(draft.rule, null, 2))),
    draft.when && section("When", h("pre", JSON.stringify(draft.when, null, 2))),
    section("What it would replace", replaced.map(recordLink)),
  );
  const code = h(
    "div.beside",
    section(
      "The code",
      anchors.map((anchor) => place(anchor)),
    ),
  );
  // Most suggestions are their own draft. One about records would write another record, so its claim is told apart.
  const claim =
    title !== titleOf(draft) &&
    h(
      "div.notice.warn",
      [title, ...evidence, "Accepting it writes this record."].map((line) => h("p", phrase(line))),
    );
  return [h("article", heading, claim, h("div.columns", words, code)), given.writable && bar(id, draft, settle)];
}

function bar(id, draft, settle) {
  const adopt = (how, changes) => how("adopt", { id, changes }, `Accepted ${quote(changes)}.`, settle);
  const adoptEdited = (changes) => adopt(send, { ...draft, ...changes });
  const question = {
    heading: `Dismiss ${quote(draft)}`,
    hint: "Why? It will not be suggested again.",
    verb: "Dismiss",
  };
  return h(
    "footer.bar",
    button("Accept", "a", () => adopt(act, draft), "primary"),
    button("Edit", "e", () => editDraft(draft, { id, heading: "Edit this suggestion", verb: "Accept" }, adoptEdited)),
    button("Dismiss", "d", () =>
      askLine(question, (reason) => send("dismiss", { id, reason }, `Dismissed ${quote(draft)}.`, settle)),
    ),
  );
}

function nothing({ notes }) {
  return empty(
    "No suggestions",
    h(
      "p",
      "Sidegraph looks for reverts, code that is fixed again and again, files that change together, and comments that give a reason.",
    ),
    notes.map((note) => h("p", phrase(note))),
  );
}
