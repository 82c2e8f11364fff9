// Drawing the map: a button for each box, over a picture of the arrows.

import { fill, h } from "./dom.js";
import { arrange, route } from "./layout.js";

const MAIN_ARROWS = 12; // More could not be followed by eye.

export function drawChart(canvas, map, choose) {
  const buttons = new Map(map.nodes.map((node) => [node, box(node, choose)]));
  const [arrows, sheet] = [shape("g"), h("div.sheet", { role: "group", "aria-label": "Map of domains" })];
  const picture = shape("svg", {}, ["plain", "chosen", "broken"].map(arrowhead), arrows);
  let [plan, chosen] = [arrange(map, canvas.clientWidth), undefined];

  function layOut() {
    plan = arrange(map, canvas.clientWidth);
    setPixels(sheet, plan, ["width", "height"]);
    for (const each of plan.boxes) setPixels(buttons.get(each.node), each, ["left", "top", "width", "height"]);
    highlight(chosen);
  }

  function highlight(slug) {
    chosen = slug;
    const edges = map.edges.filter((edge, rank) =>
      slug ? [edge.from, edge.to].includes(slug) : edge.violations || rank < MAIN_ARROWS,
    );
    const near = new Set([slug, ...edges.flatMap((edge) => [edge.from, edge.to])]);
    for (const [node, button] of buttons) {
      button.ariaPressed = String(node.slug === slug);
      button.classList.toggle("far", Boolean(slug) && !near.has(node.slug));
      if (node.slug === slug) button.scrollIntoView({ block: "nearest" });
    }
    fill(
      arrows,
      route(edges, plan).map((corners, at) => arrow(edges[at], corners, slug)),
    );
  }

  function shade(figure) {
    const most = Math.max(...map.nodes.map((node) => figure(node)[0])) || 1;
    for (const [node, button] of buttons) {
      button.style.setProperty("--shade", `${38 * Math.sqrt(figure(node)[0] / most)}%`);
      fill(button.lastChild, figure(node)[1]);
    }
  }

  const inReadingOrder = plan.boxes.map(({ node }) => buttons.get(node));
  fill(canvas, fill(sheet, picture, inReadingOrder));
  canvas.addEventListener("click", ({ target }) => target.closest(".box") || choose());
  layOut();
  new ResizeObserver(() => canvas.isConnected && layOut()).observe(canvas);
  return { shade, highlight };
}

function box({ slug, title }, choose) {
  const onclick = ({ currentTarget }) => choose(currentTarget.ariaPressed === "true" ? undefined : slug);
  // A path may break after each slash.
  const name = title.split(/(?<=\/)/).map((part) => [part, h("wbr")]);
  return h("button.box", { title, onclick }, h("span.title", name), h("span.figure"));
}

function arrow(edge, corners, chosen) {
  const tone = edge.violations ? "broken" : edge.from === chosen ? "chosen" : "plain";
  const attributes = {
    class: `arrow ${tone}`,
    points: corners.join(" "),
    "stroke-width": 1 + Math.log10(edge.imports) / 2,
  };
  return shape("polyline", attributes, shape("title", {}, `${edge.from} imports ${edge.to}: ${edge.imports}`));
}

function arrowhead(tone) {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 9, markerHeight: 9, viewBox: "0 0 10 10" };
  const attributes = { id: `${tone}-head`, refX: 9, refY: 5, orient: "auto", ...size };
  return shape("marker", attributes, shape("path", { d: "M0 0L10 5L0 10z" }));
}

function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

function setPixels(element, measures, names) {
  for (const name of names) element.style[name] = `${measures[name]}px`;
}
