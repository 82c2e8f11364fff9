// Forms over the page. A refusal keeps the form open, so no typing is lost.

import { complain } from "./acting.js";
import { button, fill, h, keyCap } from "./dom.js";
import { phrase } from "./prose.js";

const unsent = new Map(); // By heading, the line of a form whose record changed under it.

function modal(heading, ...content) {
  const dialog = h("dialog", { "aria-label": heading, onclose: () => dialog.remove() }, h("h1", heading), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A dialog that is only read. */
export function showDialog(heading, ...content) {
  const close = button("Close", "Esc", () => dialog.close());
  const dialog = modal(heading, content, h("footer", close));
  dialog.classList.add("wide");
}

/** Asks for one line. `submit` takes it, and throws to refuse. */
export function askLine({ heading, hint, verb, required = false }, submit) {
  const input = h("input", { required, autofocus: true, autocomplete: "off", value: unsent.get(heading) });
  unsent.delete(heading);
  const dialog = form({ heading, verb, keys: "Enter" }, h("label", hint, input), () =>
    submit(input.value).catch((error) => {
      if (error.changed) {
        unsent.set(heading, input.value);
        dialog.close(); // It hides what the person has to look at again.
      }
      throw error;
    }),
  );
}

export function form({ heading, verb, keys, saved = () => {} }, fields, submit) {
  const problem = h("p.problem", { role: "alert" });
  const save = h("button.primary", verb, keyCap(keys));
  async function attempt(write) {
    if (save.ariaDisabled) return; // A button that is really disabled would lose the focus.
    save.ariaDisabled = "true";
    try {
      await write();
      saved();
      dialog.close();
    } catch (error) {
      if (!dialog.open) return complain(error);
      const keep = error.keep && button("Keep as written", undefined, () => attempt(error.keep));
      fill(problem, phrase(error.message), keep && [" ", keep]);
      problem.scrollIntoView({ block: "center" });
      save.ariaDisabled = null;
    }
  }
  function onsubmit(event) {
    event.preventDefault();
    attempt(submit);
  }
  const oninput = () => problem.querySelector("button")?.remove(); // It would keep the earlier words.
  const footer = h(
    "footer",
    button("Cancel", "Esc", () => dialog.close()),
    save,
  );
  const dialog = modal(heading, h("form", { onsubmit, oninput }, h("div.fields", fields), problem, footer));
  dialog.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && save.click(),
  );
  return dialog;
}
