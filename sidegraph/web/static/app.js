// The frame: tabs with their counts, and the view that the address names.

import { complain, undo } from "./acting.js";
import { ask, given } from "./api.js";
import { button, byId, fill, h, pane } from "./dom.js";
import { writeRecord } from "./drafting.js";
import { filesView } from "./files.js";
import { showHelp } from "./help.js";
import { listenToKeys } from "./keys.js";
import { mapView } from "./map.js";
import { phrase } from "./prose.js";
import { attentionView, reviewView } from "./queues.js";
import { recordsView } from "./records.js";
import { address, announce, go, here, noteScrolling, rewrite, scrollAsLeft } from "./route.js";
import { rulesView } from "./rules.js";
import { suggestionsView } from "./suggestions.js";
import { clearError, failure } from "./toast.js";

const RECORDS = { name: "records", title: "Records", key: "e", show: recordsView };
/** @type {View[]} */
const VIEWS = [
  { name: "review", title: "Review", key: "r", show: reviewView },
  { name: "attention", title: "Attention", key: "a", show: attentionView },
  { name: "suggestions", title: "Suggestions", key: "s", show: suggestionsView },
  RECORDS,
  { name: "files", title: "Files", key: "f", show: filesView },
  { name: "map", title: "Map", key: "m", show: mapView },
  { name: "rules", title: "Rules", key: "l", show: rulesView },
].filter(({ name }) => !(given.exported && name === "suggestions"));

async function show() {
  const place = here();
  const view = VIEWS.find(({ name }) => name === place.view) ?? RECORDS;
  const [into, scrollBack] = [h("div.holder"), scrollAsLeft()];
  clearError();
  fill(byId("view"), into);
  try {
    for (const each of VIEWS) byId(`${each.name}-tab`).ariaCurrent = each === view ? "page" : null;
    await view.show(into, place);
    if (into.isConnected) scrollBack();
  } catch (error) {
    fill(into, pane(failure(error)));
  }
}

/** An address that names no view opens on the drafts, if there are any to rule on. */
async function start() {
  const summary = recount();
  if (!here().view && !given.exported && (await summary).review && !here().view) rewrite(address("review"));
  show();
}

async function recount(thorough = false) {
  const summary = await ask("summary", { thorough }).catch((error) => ({ review: 0, problems: [error.message] }));
  for (const name of ["review", "attention"])
    fill(byId(`${name}-count`), summary[name] > 0 && summary[name].toLocaleString("en"));
  fill(
    byId("problems"),
    summary.problems.map((problem) => h("p", phrase(problem))),
  );
  document.querySelector("#tabs [aria-current]")?.scrollIntoView({ block: "nearest" }); // The counts widen the tabs.
  announce({ counts: summary });
  return summary;
}

function search() {
  go(address("records"));
  byId("view").querySelector("input")?.focus();
}

function tab({ name, title, key }) {
  const attributes = { id: `${name}-tab`, href: address(name), "data-key": `g ${key}`, title: `g, then ${key}` };
  return h("a", attributes, title, h("span.count", { id: `${name}-count` }));
}

function frame() {
  const why = "No person's terminal started this page. To rule on records, run sidegraph ui in your own.";
  const mode = given.exported
    ? h("span.badge", `exported ${given.exported}`)
    : h("span.badge.warn", { title: why }, "read-only");
  fill(byId("tabs"), VIEWS.map(tab));
  fill(
    byId("tools"),
    button("Search", "/", search, "quiet.to-search"),
    given.writable && button("Write", "w", () => writeRecord(), "quiet"),
    given.writable ? button("Undo", "u", undo, "quiet") : mode,
    button("Keys", "?", () => showHelp(VIEWS), "quiet.to-keys"),
  );
}

frame();
listenToKeys();
noteScrolling();
addEventListener("hashchange", () => show().then(() => recount()));
addEventListener("focus", () => recount(true));
addEventListener("stored", () => recount());
addEventListener("unhandledrejection", ({ reason }) => complain(reason));
start();
