// The form in which a record is written or edited, and which tries its triggers and its rule as they are typed.

import { send } from "./acting.js";
import { ALL, ask, vocabulary } from "./api.js";
import { form } from "./dialogs.js";
import { button, fill, h, select } from "./dom.js";
import { editor } from "./editors.js";
import { quote } from "./marks.js";
import { proof, ruleVerdict } from "./proof.js";
import { phrase } from "./prose.js";
import { address, go, here } from "./route.js";

const PAUSE = 350; // Milliseconds without a key before a trial.
const SCOPES = { project: "The project", personal: "Only me, here", global: "Only me, everywhere" };
const NEW = "new";
const unsaved = new Map(); // The fields that were typed into and not saved, by the id of what they edit.

addEventListener("beforeunload", (event) => unsaved.size && document.querySelector("form") && event.preventDefault());

/** Opens the form for a new record on `target`. `verify` takes the draft, and throws to refuse it. */
export function writeRecord(target = "", verify = async (_draft) => {}) {
  async function save({ read, scope, hold }) {
    const [draft, held] = [{ ...read(), scope: scope.value }, hold.checked];
    await verify(draft);
    await send("add", { draft, hold: held }, `Wrote ${quote(draft)}.`, ({ id }) => {
      if (here().view !== "files") go(address(held ? "review" : "records", id));
    });
  }
  unsaved.get(NEW)?.aim(target);
  open({ id: NEW, heading: "Write a record", verb: "Write" }, () => newFields(target), save);
}

/** `submit` takes the fields that were changed. `replaces` are the ids of the records that would give way. */
export function editDraft(draft, about, submit, replaces = draft.supersedes) {
  const kinds = vocabulary.decisions.includes(draft.kind) ? vocabulary.decisions : [draft.kind];
  const make = () => {
    const fields = draftFields(draft, kinds, replaces);
    return { ...fields, first: fields.read() };
  };
  open(about, make, ({ read, first }) => {
    const isChanged = ([name, value]) => JSON.stringify(value) !== JSON.stringify(first[name]);
    return submit(Object.fromEntries(Object.entries(read()).filter(isChanged)));
  });
}

/** A form that was closed comes back with the very controls that were typed into. */
function open(about, make, submit) {
  const fields = unsaved.get(about.id) ?? make();
  const forget = () => unsaved.delete(about.id);
  const startOver = () => {
    forget();
    dialog.close();
    open(about, make, submit);
  };
  const kept =
    unsaved.has(about.id) && h("p.kept", "What you typed was kept.", button("Start over", null, startOver, "small"));
  const dialog = form({ ...about, keys: "Ctrl Enter", saved: forget }, [kept, fields.elements], () => submit(fields));
  dialog.classList.add("wide");
  dialog.addEventListener("input", () => {
    unsaved.set(about.id, fields);
    fields.tryOut();
  });
  fields.start();
}

/** `aim` puts other code in place of the anchors, for someone who closed the form to select it. */
function newFields(target) {
  const fields = draftFields({ kind: "gotcha", anchors: target }, vocabulary.kinds);
  const [scope, hold] = [select("For", Object.entries(SCOPES), "project"), h("input", { type: "checkbox" })];
  const more = [h("label.kind-field", "For", scope), h("label.tick", hold, "Leave it as a draft, for review")];
  let aimedAt = target;
  const aim = (next) => {
    if (next && next !== aimedAt) fields.control("anchors").value = aimedAt = next;
  };
  return { ...fields, elements: [fields.elements, more], scope, hold, aim };
}

function draftFields(draft, kinds, supersedes = []) {
  const fields = vocabulary.fields.filter(({ name }) => name !== "supersedes");
  const editors = fields.map((field) => ({ ...field, ...editor(field, draft[field.name]) }));
  // A rule that was there stays in sight, so that a change of kind does not drop it unseen.
  const applies = ({ name, kinds }) =>
    name === "rule" ? kind.value === "constraint" || Boolean(draft.rule) : kinds.includes(kind.value);
  const arrange = () => {
    for (const each of editors) each.element.hidden = !applies(each);
  };
  const kind = select(
    "Kind",
    kinds.map((each) => [each, each]),
    draft.kind,
    arrange,
  );
  const values = () => editors.filter(applies).map((each) => [each.name, each.read()]);
  const read = () => ({ kind: kind.value, ...Object.fromEntries(values()) });
  const { element, tryOut } = trial(() => {
    const { when = [], rule, anchors } = read();
    return (when.length > 0 || rule) && { when, rule, anchors, supersedes };
  });
  const elements = editors.map((each) => [each.element, each.name === "when" && element]);
  const control = (name) =>
    /** @type {HTMLInputElement} */ (editors.find((each) => each.name === name)?.element.lastChild);
  function start() {
    arrange();
    control(editors.filter(applies)[0].name).focus();
    tryOut();
  }
  return {
    elements: [kinds.length > 1 && h("label.kind-field", "Kind", kind), elements],
    read,
    control,
    tryOut,
    start,
  };
}

/** Shows what `read` gives would match. One question is under way at a time, and only the last answer is shown. */
function trial(read) {
  const element = h("div.trial", { role: "status" });
  let [timer, turn, tried, asking] = [0, 0, "false", Promise.resolve()];
  async function run(mine) {
    if (mine !== turn || !element.isConnected) return;
    let content;
    try {
      const draft = read();
      if (JSON.stringify(draft) === tried) return void element.classList.remove("stale");
      if (!element.children.length && draft) fill(element, h("p.faint", "Looking for matches…"));
      element.classList.add("stale");
      content = draft && drawn(await ask("trial", { draft }), () => ask("trial", { draft, ...ALL }));
      if (mine === turn) tried = JSON.stringify(draft);
    } catch (error) {
      [content, tried] = [h("p.refusal", phrase(error.message)), ""];
    }
    if (mine !== turn) {
      tried = "";
      return;
    }
    fill(element, content).classList.remove("stale");
    const typedIn = document.activeElement?.closest(".group") && document.activeElement;
    if (typedIn) for (const each of [element, typedIn]) each.scrollIntoView({ block: "nearest" });
  }
  function tryOut() {
    const mine = ++turn;
    clearTimeout(timer);
    timer = setTimeout(() => {
      asking = asking.then(() => run(mine));
    }, PAUSE);
  }
  return { element, tryOut };
}

/** @param {Answers["trial"]} found */
function drawn(found, whole) {
  const shown = h(
    "div",
    found.sentence && h("p.sentence", found.sentence),
    found.today && ruleVerdict(found.today, async () => (await whole()).today),
    proof(found, whole),
  );
  shown.addEventListener("click", (event) => {
    const link = /** @type {HTMLElement} */ (event.target).closest("a");
    if (link) link.target = "_blank"; // This tab holds the form.
  });
  return shown;
}
