// A record's words, lightly set. This is no Markdown renderer: a reviewer must see every word that an agent will get,
// so a link keeps its address, and a tag, a comment or a star stays as it was typed.

import { h } from "./dom.js";

const ITEM = /^\s*([-*+]|\d+[.)])\s+/;

export function prose(text) {
  const parts = text.split(/^ *```(.*\n[\s\S]*?)^ *``` *$/m);
  const blocks = parts.map((part, at) =>
    at % 2 ? h("pre", part.replace(/^\n/, "")) : part.split(/\n\s*\n/).map(block),
  );
  return h("div.prose", blocks);
}

/** Text within a line: `code`, **bold** and [a link](address). */
export function phrase(text) {
  return text
    .split(/(``[^`\n]+``|`[^`\n]+`|(?<!\S)\*\*[^*\s][^*\n]*\*\*(?![\w/])|(?<=\])\([^\s()]+\))/)
    .map((part, at) => {
      if (at % 2 === 0) return part;
      if (part.startsWith("`")) return h("code", part.replaceAll("`", ""));
      const stars = () => h("span.faint", "**");
      return part.startsWith("*") ? [stars(), h("strong", phrase(part.slice(2, -2))), stars()] : h("span.faint", part);
    });
}

function block(text) {
  if (/^\s*\|.*\|\s*$/m.test(text)) return h("pre", text.trim());
  return text.split(/\n(?=\s*(?:[-*+]|\d+[.)]|#{1,6})\s)|\n(?<=^#{1,6} .*\n)/m).map(paragraph);
}

function paragraph(text) {
  const [item, heading] = [text.match(ITEM), text.match(/^\s*#{1,6}\s+/)];
  if (heading) return h("h3", h("span.faint", heading[0]), phrase(text.slice(heading[0].length)));
  if (!item) return text.trim() && h("p", phrase(text));
  return h(
    /^ {2}/.test(text) ? "p.item.inner" : "p.item",
    { "data-mark": item[1] },
    phrase(text.slice(item[0].length)),
  );
}
