// Building elements. A string always becomes a text node, never markup.

/**
 * `h("a.one.two", {href}, ...children)`. The attributes may be left out, and empty children are skipped.
 * @type {<Name extends string>(name: Name, ...rest: any[]) => Made<Name>}
 */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A button that the key also presses, and that says so. */
export function button(label, key, onclick, style = "") {
  const attributes = { type: "button", onclick, "data-key": key, "aria-keyshortcuts": key };
  return h(`button.${style}`, attributes, label, key && keyCap(key));
}

export const keyCap = (key) => h("kbd", { "aria-hidden": "true" }, key);

/** Nothing at all if it has no content. */
export function section(heading, ...content) {
  return content.flat(Infinity).some(Boolean) && h("section", h("h2", heading), content);
}

/** A menu of `options`, which are pairs of a value and its words. */
export function select(name, options, chosen, changed = (_value) => {}) {
  const option = ([value, words]) => h("option", { value, selected: value === chosen }, words);
  return h("select", { "aria-label": name, onchange: ({ target }) => changed(target.value) }, options.map(option));
}

/** A list of the first `most` rows, with a button that shows ten times as many. `whole` gives the page with all rows. */
export function growing(name, { rows, total }, most, draw, whole = async () => ({ rows, total })) {
  const list = h(name);
  const grow = (limit) => {
    const [shown, left] = [list.children.length, total - limit];
    const next = async () => {
      if (rows.length < Math.min(10 * limit, total)) ({ rows, total } = await whole());
      grow(10 * limit);
    };
    const more = showMore(left, next);
    const drawn = rows.slice(0, limit).map((item) => h("li", draw(item)));
    fill(list, drawn, left > 0 && h("li", more));
    drawn[shown - 1]?.querySelector("a")?.focus();
    return list;
  };
  return total > 0 && grow(most);
}

export const showMore = (left, onclick) =>
  button(`Show more (${left.toLocaleString("en")} left)`, null, onclick, "quiet");

export function empty(heading, ...content) {
  return h("div.empty", h("h1", heading), content);
}

/** What fills a view, or the part beside its list. It can hold the focus, so that keys scroll it. */
export const pane = (...content) => h("div.pane", { tabindex: -1 }, content);

export const command = (text) => h("pre.command", text);

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
