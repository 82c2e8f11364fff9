// A search box that asks again at each key, but has only one question under way at a time.

import { h, keyCap } from "./dom.js";

/** It keeps its words in `wanted.query`. `reload` gives a promise. */
export function searchBox(name, wanted, reload) {
  let asking = false;
  async function oninput() {
    if (asking) return;
    asking = true;
    while (wanted.query !== input.value) {
      wanted.query = input.value;
      await reload();
    }
    asking = false;
  }
  const input = h("input", {
    role: "searchbox",
    placeholder: name,
    "aria-label": name,
    value: wanted.query,
    spellcheck: "false",
    "data-key": "/",
    oninput,
  });
  return h("div.search", input, keyCap("/"));
}
