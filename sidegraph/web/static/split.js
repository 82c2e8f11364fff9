// A paged list beside the item that is chosen in it.

import { button, count, fill, h, pane, showMore } from "./dom.js";
import { GLANCE } from "./keys.js";
import { address, rewrite, scrollAsLeft } from "./route.js";
import { clearError, failure } from "./toast.js";

const PAGE = 50;

class Split {
  #rows = [];
  #total = 0;
  #counted = 0; // More than the total where one row stands for several items.
  #shown; // The id in the pane, which lags behind `chosen` while it loads.
  #place = 0; // Where the chosen item stands in the list, or last stood.
  #scrollAsLeft = scrollAsLeft();
  #turn = 0; // An answer is dropped if a later request has been made.
  #list = h("ol.list");
  #tally = h("span.tally");
  #pane = pane();

  /**
   * `load({limit, through})` gives `{rows, total}`, with the rows up to the id `through` if that is listed.
   * `row(item)` gives a list item's content, `detail(id, item)` the pane's, and `nothing()` what an empty list shows.
   * `filters` go into the address. With `browsing`, an item stays on show after an action takes it off the list.
   * @param {Place} opened
   */
  constructor(opened, options) {
    this.opened = opened;
    this.options = options;
    this.chosen = opened.id || undefined; // News may come before the list does.
    const steps = [
      button("List", null, () => this.element.classList.toggle("listing"), "quiet.to-list"),
      button("Next", "j", () => this.#step(1), "quiet"),
      button("Back", "k", () => this.#step(-1), "quiet"),
    ];
    const side = h("aside", options.head, this.#list, h("footer", this.#tally, steps));
    this.element = h("div.split", side, this.#pane);
    this.element.addEventListener("news", ({ detail }) => this.#hear(detail));
    for (const name of ["scroll", "click", "change"])
      this.#pane.addEventListener(name, () => this.#pane.classList.remove("unscrolled"), { capture: true });
    options.head?.addEventListener("focusin", () => this.element.classList.add("listing"));
  }

  /** Shows the item `id`, or else the first. */
  load(id) {
    this.#place = 0;
    return this.#reload(id, PAGE, (chosen) => this.#choose(chosen, { drawn: chosen === this.#shown }));
  }

  /** @param {ListNews} news */
  #hear({ id = this.chosen, moveOn = false, counts }) {
    if (counts) {
      const behind = (counts[this.options.view] ?? this.#counted) !== this.#counted;
      if (!behind || this.#pane.ariaBusy === "true") return;
      if (this.chosen) return this.#extend(0);
    }
    const leaves = moveOn && !this.options.browsing;
    this.#reload(id, Math.max(this.#rows.length, PAGE), (chosen) => this.#choose(chosen, { unasked: true }), leaves);
  }

  /** With `leaves`, an item that is no longer listed gives way to what has moved up into its place. */
  #reload(id, limit, choose, leaves = false) {
    return this.#latest(async (current) => {
      const page = await this.options.load({ limit, through: id ?? "" });
      if (!current()) return;
      this.#draw(page);
      const stays = id && (!leaves || page.rows.some((row) => row.id === id));
      const chosen = stays ? id : (page.rows[this.#place] ?? page.rows.at(-1))?.id;
      this.element.classList.toggle("bare", !chosen && !this.options.head);
      if (chosen) return choose(chosen);
      this.#point(undefined);
      const content = await this.options.nothing(page);
      if (current()) this.#show(content);
    });
  }

  get #at() {
    return this.#rows.findIndex((row) => row.id === this.chosen);
  }

  async #step(by) {
    const from = this.chosen;
    const at = this.#at < 0 ? this.#place + Math.min(by, 0) : this.#at + by;
    if (at === this.#rows.length && at < this.#total) await this.#extend(PAGE);
    if (this.#rows[at] && this.chosen === from) this.#choose(this.#rows[at].id);
  }

  /** Reads the list anew with `more` rows, and leaves the pane alone. Other writers shift rows, so it starts at the top. */
  async #extend(more) {
    const rows = this.#rows;
    const limit = Math.max(rows.length + more, PAGE);
    const page = await this.options.load({ limit, through: this.chosen ?? "" });
    if (rows !== this.#rows) return;
    const focused = [...this.#list.children].findIndex((item) => item.contains(document.activeElement));
    this.#draw(page);
    this.#mark();
    this.#list.children[focused]?.querySelector("button")?.focus({ preventScroll: true });
  }

  /** What comes `unasked` takes no verdict for a moment, since a press that is under way was meant for something else. */
  #choose(id, { drawn = false, unasked = false } = {}) {
    this.#point(id);
    this.#latest(async (current) => {
      if (!drawn) {
        const content = await this.options.detail(id, this.#rows[this.#at]);
        if (current()) this.#show(content, id);
      }
      if (unasked && current()) {
        this.#pane.ariaBusy = "true";
        await new Promise((resolve) => setTimeout(resolve, GLANCE));
      }
      if (current()) this.#pane.ariaBusy = "false";
    });
    this.#mark()?.scrollIntoView({ block: "nearest" }); // Last, so that the server works while the list is laid out.
  }

  #point(id) {
    if (this.chosen && id !== this.chosen) clearError();
    this.chosen = id;
    if (this.#at >= 0) this.#place = this.#at;
    const { view, filters } = this.options;
    if (this.element.isConnected) rewrite(address(view, id, id === this.opened.id ? this.opened.line : "", filters));
  }

  async #latest(work) {
    const turn = ++this.#turn;
    const current = () => turn === this.#turn && this.element.isConnected;
    this.#pane.ariaBusy = "true";
    try {
      await work(current);
    } catch (error) {
      if (current()) this.#show(failure(error));
    }
  }

  #show(content, id) {
    const [isNew, top] = [id !== this.#shown, this.#pane.scrollTop];
    // The heights of what is out of sight may be guessed only while no place in it has to be found.
    const hasPlace = id === this.opened.id && (this.opened.line || history.state);
    this.#pane.classList.toggle("unscrolled", isNew && !hasPlace);
    this.#shown = id;
    fill(this.#pane, content).scrollTop = isNew ? 0 : top;
    this.#pane.ariaBusy = "false";
    if (isNew) this.#pane.querySelector(".wanted")?.scrollIntoView({ block: "center" });
    this.#scrollAsLeft();
    this.#scrollAsLeft = () => {};
  }

  #draw({ rows, total, counted = total }) {
    [this.#rows, this.#total, this.#counted] = [rows, total, counted];
    const open = (id) => {
      this.element.classList.remove("listing");
      this.#choose(id);
    };
    const item = (row) =>
      h("li", h("button.row", { tabindex: -1, onclick: () => open(row.id) }, this.options.row(row)));
    const left = this.#total - this.#rows.length;
    fill(
      this.#list,
      this.#rows.map(item),
      left > 0 &&
        h(
          "li.more",
          showMore(left, () => this.#extend(PAGE)),
        ),
    );
    fill(this.#tally, count(this.#counted, this.options.noun));
  }

  /** Only the chosen row is a stop for Tab. */
  #mark() {
    const [rows, at] = [[...this.#list.querySelectorAll("button")].slice(0, this.#rows.length), this.#at];
    const focused = this.#list.contains(document.activeElement);
    for (const [index, row] of rows.entries())
      Object.assign(row, { ariaCurrent: index === at ? "true" : null, tabIndex: index === Math.max(at, 0) ? 0 : -1 });
    if (focused) rows[at]?.focus();
    return rows[at];
  }
}

/** @param {Place} place */
export function showSplit(into, place, options) {
  const split = new Split(place, options);
  fill(into, split.element);
  split.load(place.id);
  return split;
}
