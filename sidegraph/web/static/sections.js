// The instructions that were imported from under one heading, ruled on together.

import { act, send } from "./acting.js";
import { ask, given } from "./api.js";
import { askLine } from "./dialogs.js";
import { button, count, fill, h, keyCap } from "./dom.js";
import { actor, badge, fileLink, kindMark, label, quote, recordLink } from "./marks.js";
import { triggers } from "./proof.js";
import { phrase, prose } from "./prose.js";
import { differences } from "./record.js";
import { address } from "./route.js";

const refused = new Set(); // The ids that were unticked, which stay so when their section is drawn anew.

export const isSection = (id) => id.startsWith("section-");

export function sectionRow({ title, path, drafts }) {
  return [h("span.title", phrase(title)), h("span.meta", badge(count(drafts, "instruction")), h("span.place", path))];
}

export async function sectionView(id, base) {
  const section = await ask("section", { id, base });
  const { records } = section;
  const ticks = records.map(({ id }, at) => {
    const onchange = ({ target }) => (target.checked ? refused.delete(id) : refused.add(id));
    const state = { checked: !refused.has(id), disabled: !given.writable };
    return h("input", { type: "checkbox", "data-key": at < 9 && `${at + 1}`, onchange, ...state });
  });
  const shown = { ids: records.map((each) => each.id), seals: records.map((each) => each.seal) };
  const unticked = () => shown.ids.filter((each) => refused.has(each));
  const outcome = (accept, drop) => {
    const dropped = unticked().length;
    return `${accept} ${records.length - dropped}${dropped ? `, ${drop} ${dropped}` : ""}`;
  };
  const news = () => `${outcome("Accepted", "dropped")} of ${quote(section)}.`;
  const accept = button("", "a", () => act("decide_section", { ...shown, dropped: unticked() }, news()), "primary");
  const relabel = () => fill(accept, outcome("Accept", "drop"), keyCap("a"));
  const dropAll = () =>
    askLine({ heading: `Drop all of ${quote(section)}`, hint: "Why?", verb: "Drop" }, (reason) =>
      send(
        "decide_section",
        { ...shown, dropped: shown.ids, reason },
        `Dropped ${records.length} of ${quote(section)}.`,
      ),
    );
  const heading = h(
    "header",
    h("p.meta", badge(count(records.length, "instruction")), fileLink(section.path, records[0].origin?.line)),
    h("h1", phrase(section.title)),
    h("p.byline", "Untick what should be dropped. To edit an instruction, open it alone."),
  );
  const items = records.map((record, at) => instruction(record, ticks[at]));
  return [
    h("article", heading, h("ol.instructions", { onchange: relabel }, items)),
    given.writable && h("footer.bar", relabel(), button("Drop all", "d", dropAll)),
  ];
}

/** @param {Detail} record */
function instruction(record, tick) {
  const { author, anchors, replacing = [] } = record;
  const edited = author && author.kind !== "import";
  tick.ariaLabel = `Accept ${quote(record)}`;
  return h(
    "li",
    h("label", tick, tick.dataset.key && keyCap(tick.dataset.key)),
    h(
      "div.words",
      edited && h("p", h("strong", phrase(`Edited by ${actor(author)}: ${record.title} ${record.context}`))),
      prose(record.choice),
      record.moments.length > 0 && triggers(record),
      replacing.map((old) => [h("p.sum", "It would replace:"), recordLink(old), differences(old.changes)]),
      h(
        "p.meta",
        kindMark(record.kind),
        anchors.map((anchor) => h("span.path", label(anchor))),
        h("a", { href: address("review", record.id) }, "Open alone"),
      ),
    ),
  );
}
