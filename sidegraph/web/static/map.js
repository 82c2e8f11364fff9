// The map of domains, and what is known of the chosen one.

import { ALL, ask } from "./api.js";
import { drawChart } from "./chart.js";
import { brokenRules } from "./code.js";
import { button, count, empty, fill, growing, h, pane, section } from "./dom.js";
import { fileLink, recordLink } from "./marks.js";
import { phrase } from "./prose.js";
import { address, rewrite } from "./route.js";

// For each lens: its name, then a node's figure and the words for it.
const LENSES = {
  records: ["Records", (node) => [node.records, count(node.records, "record")]],
  coupling: [
    "Coupling",
    ({ lenses: { coupling } }) => [
      coupling.callers + coupling.callees,
      `${coupling.callers} in, ${coupling.callees} out`,
    ],
  ],
  churn: ["Churn", ({ lenses: { churn } }) => [churn.commits, count(churn.commits, "commit")]],
  debt: ["Debt", ({ lenses: { debt } }) => [debt.per_1000_lines, `${debt.per_1000_lines} per 1,000 lines`]],
  uncovered: [
    "Uncovered",
    ({ lenses: { uncovered } }) => [uncovered.files.length, count(uncovered.files.length, "busy file")],
  ],
};

export async function mapView(into, { id }) {
  const map = await ask("areas");
  if (!map.nodes.length)
    return fill(
      into,
      pane(
        empty(
          "Nothing to draw",
          map.notes.map((note) => h("p", phrase(note))),
        ),
      ),
    );
  const [canvas, panel, legend] = [h("div.canvas"), h("aside.panel", { tabindex: -1 }), h("p.legend")];
  const lenses = Object.entries(LENSES).map(([lens, [name]]) =>
    h("button", { value: lens, onclick: () => look(lens) }, name),
  );
  const tools = h("div.toolbar", h("div.segments", { role: "group", "aria-label": "Lens" }, lenses));
  fill(into, h("div.map", h("div.stage", { tabindex: -1 }, tools, canvas, legend), panel));
  const chart = drawChart(canvas, map, choose);

  function look(lens) {
    for (const each of lenses) each.ariaPressed = String(each.value === lens);
    chart.shade(LENSES[lens][1]);
    fill(
      legend,
      map.lenses[lens] ?? "Accepted records that are anchored in it.",
      " The stronger the colour, the more.",
    );
  }

  function choose(slug) {
    const node = map.nodes.find((each) => each.slug === slug);
    if (into.isConnected) rewrite(address("map", node?.slug));
    chart.highlight(node?.slug);
    if (panel.contains(document.activeElement)) panel.focus();
    fill(panel, node ? about(node, map, choose) : overview(map)).scrollTop = 0;
  }

  look("records");
  choose(id);
}

function overview(map) {
  return [
    h("h1", count(map.nodes.length, map.suggested ? "suggested area" : "domain")),
    h(
      "p.byline",
      "An arrow points at what is imported; a red one breaks a rule. Only the main arrows show until you choose a box. Its own imports are then green.",
    ),
    map.notes.map((note) => h("p.byline", phrase(note))),
    brokenRules(map.violations, async () => (await ask("areas", ALL)).violations),
  ];
}

function about(node, map, choose) {
  const titleOf = (slug) => map.nodes.find((each) => each.slug === slug).title;
  const whole = (list) => async () => (await ask("areas", ALL)).nodes.find((each) => each.slug === node.slug)?.[list];
  const busy = node.lenses.uncovered.files;
  const neighbours = (own, other) =>
    map.edges
      .filter((edge) => edge[own] === node.slug)
      .map((edge) => button(`${titleOf(edge[other])} · ${edge.imports}`, null, () => choose(edge[other]), "chip"));
  return [
    h("h1", node.id ? h("a", { href: address("records", node.id) }, node.title) : node.title),
    h(
      "p.byline",
      `${count(node.files, "file")} · ${count(node.lines, "line")} · ${count(node.records, "record")}`,
      node.parent && ` · part of ${titleOf(node.parent)}`,
    ),
    node.summary && h("p", phrase(node.summary)),
    brokenRules(node.violations, whole("violations")),
    section("Records", growing("ul", node.nearby, 8, recordLink, whole("nearby"))),
    section("Imports", neighbours("from", "to")),
    section("Imported by", neighbours("to", "from")),
    section(
      "Busy files with no record",
      growing("ul", { rows: busy, total: busy.length }, 10, (file) => fileLink(file.path)),
    ),
    section(
      "Paths",
      node.paths.map((path) => h("p.path", path)),
    ),
  ];
}
