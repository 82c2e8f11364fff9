// The controls for a draft's fields. Each editor gives its `element`, and `read`, which gives the field's value.

import { vocabulary } from "./api.js";
import { button, fill, h, select } from "./dom.js";

const LISTS = ["targets", "ids", "globs", "words"];

/** For each kind of trigger its words in the menu, and the name, label and shape of each of its parts. */
const TRIGGERS = {
  writes: [
    "An agent writes code",
    ["writes", "Pattern, such as print($$$)", "code"],
    ["language", "Language, if not that of the anchors", "line"],
    ["in", "Only in these globs", "globs"],
    ["example", "Example that it must match", "code"],
  ],
  runs: ["An agent runs a command", ["runs", "Command", "code"], ["unless", "Unless it has", "words"]],
  sees: ["An agent sees output", ["sees", "Text, with * as a wildcard", "code"]],
  changes: ["An agent changes files", ["changes", "Files", "globs"], ["then", "And has not run", "code"]],
};

export function editor({ name, label, shape, help = "" }, value) {
  if (shape === "triggers") return triggersEditor(value || []);
  if (shape === "rule") return ruleEditor(value);
  const labelled = (control, hint) => h(`label.${name}-field`, label, hint, control);
  if (LISTS.includes(shape)) {
    const control = h("textarea.mono", { spellcheck: "false", placeholder: help }, [value || []].flat().join("\n"));
    const read = () => control.value.split("\n").filter((line) => line.trim());
    return { element: labelled(control, ", one a line"), read };
  }
  if (shape === "code" && typeof value === "object") {
    const control = h("textarea.mono", JSON.stringify(value, null, 2));
    return { element: labelled(control, ", in JSON"), read: () => parsed(label, control.value) };
  }
  const control = ["text", "points", "code"].includes(shape)
    ? h(
        shape === "code" ? "textarea.mono" : "textarea",
        { spellcheck: String(shape !== "code"), placeholder: help },
        value,
      )
    : h("input", { value, placeholder: help, autocomplete: "off" });
  return { element: labelled(control), read: () => control.value };
}

function ruleEditor(rule) {
  const control = h("textarea.mono", { spellcheck: "false" }, rule && JSON.stringify(rule, null, 2));
  const start = (type) => {
    control.value = vocabulary.rules[type];
    control.focus();
    control.dispatchEvent(new Event("input", { bubbles: true }));
    show();
  };
  const types = Object.keys(vocabulary.rules).map((type) => button(type, null, () => start(type), "chip"));
  const examples = h("div.examples", "Start from an example: ", types);
  const show = () => examples.toggleAttribute("hidden", Boolean(control.value.trim()));
  control.addEventListener("input", show);
  show();
  const element = h("div.group", h("label", "Rule, in JSON", control), examples);
  return { element, read: () => parsed("Rule", control.value) };
}

function triggersEditor(triggers) {
  const rows = triggers.map(triggerEditor);
  const list = h("div.group", ...rows.map((row) => row.element));
  const add = () => {
    rows.push(triggerEditor({ writes: "" }));
    list.append(rows.at(-1).element);
    rows.at(-1).element.querySelector("select").focus();
  };
  const read = () => rows.filter((row) => list.contains(row.element)).flatMap((row) => row.read());
  return { element: h("div.group", list, h("div", button("Add a trigger", null, add, "small"))), read };
}

/** Parts that the form has no control for are kept as they are. While all are empty, it is no trigger. */
function triggerEditor(trigger) {
  const first = Object.keys(TRIGGERS).find((name) => name in trigger);
  if (!first) return { element: h("pre", JSON.stringify(trigger)), read: () => [trigger] };
  const kinds = Object.entries(TRIGGERS).map(([kind, [, ...parts]]) => {
    const known = kind === first ? trigger : {};
    const editors = parts.map(([name, label, shape]) => ({ name, ...editor({ name, label, shape }, known[name]) }));
    return [kind, { known, editors }];
  });
  const [byKind, parts] = [Object.fromEntries(kinds), h("div.parts")];
  const show = (kind) => fill(parts, ...byKind[kind].editors.map((each) => each.element));
  const menu = select(
    "When",
    Object.entries(TRIGGERS).map(([kind, [words]]) => [kind, words]),
    first,
    show,
  );
  const remove = () => {
    const list = element.parentElement;
    element.remove();
    list?.dispatchEvent(new Event("input", { bubbles: true }));
    list?.nextElementSibling?.querySelector("button")?.focus();
  };
  const element = h("div.trigger", h("div.choice", menu, button("Remove", null, remove, "quiet")), parts);
  show(first);
  function read() {
    const { known, editors } = byKind[menu.value];
    const all = { ...known, ...Object.fromEntries(editors.map((each) => [each.name, each.read()])) };
    const filled = Object.entries(all).filter(([, value]) => value !== null && value.length !== 0);
    return filled.length ? [Object.fromEntries(filled)] : [];
  }
  return { element, read };
}

function parsed(label, text) {
  try {
    return text.trim() ? JSON.parse(text) : null;
  } catch (error) {
    throw new Error(`${label}: this is not valid JSON. ${error.message}`);
  }
}
