// The two lists that a person works through: drafts, and records in trouble.

import { ask, given } from "./api.js";
import { command, empty, h, keyCap } from "./dom.js";
import { recordRow } from "./marks.js";
import { recordView } from "./record.js";
import { address } from "./route.js";
import { isSection, sectionRow, sectionView } from "./sections.js";
import { showSplit } from "./split.js";

export function reviewView(into, place) {
  const wanted = { base: place.filters.base ?? "" };
  const onchange = ({ target }) => {
    wanted.base = target.value.trim();
    split.load();
  };
  const name = "Only drafts added since a branch";
  const words = { "aria-label": name, placeholder: "Added since, such as main" };
  const base = h("input", { ...words, value: wanted.base, spellcheck: "false", "data-key": "b", onchange });
  const split = showSplit(into, place, {
    view: "review",
    noun: "draft",
    filters: wanted,
    head: given.exported ? null : h("div.head.since", h("div.search", base, keyCap("b"))),
    load: (page) => ask("queue", { ...wanted, ...page }),
    row: (item) => (isSection(item.id) ? sectionRow(item) : recordRow(item, "proposed")),
    detail: (id) => (isSection(id) ? sectionView(id, wanted.base) : recordView(id)),
    nothing: (page) => (wanted.base ? empty(`No draft was added since ${wanted.base}`) : noDrafts(page)),
  });
}

export function attentionView(into, place) {
  const load = (page) => ask("attention", page);
  showSplit(into, place, {
    view: "attention",
    noun: "record",
    load,
    row: recordRow,
    detail: recordView,
    nothing: noTrouble,
  });
}

function noDrafts({ uncommitted }) {
  return empty(
    "Nothing to review",
    h("p", "What an agent writes waits here, beside its code, until a person accepts or drops it."),
    uncommitted && [
      h("p", "Some records or verdicts are not committed yet. To share them:"),
      command("git add .sidegraph && git commit"),
    ],
    !given.exported && h("p", h("a", { href: address("suggestions") }, "See what the history suggests")),
  );
}

function noTrouble() {
  return empty(
    "Nothing needs attention",
    h(
      "p",
      "A record shows up here when its code changes, splits or disappears, or when two branches disagree about it.",
    ),
  );
}
