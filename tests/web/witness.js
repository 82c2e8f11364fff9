// Notes what a person in front of the page would see: each message, and what was on show when an action is sent.

window.seen = { messages: [], verdicts: [], written: [], replacing: [] };
let onShow = { ids: [] };
window.idsOnShow = () => onShow.ids;
let afterAction = false;

const all = (selector) => [...document.querySelectorAll(selector)];
const idOf = (instruction) => instruction.querySelector(".meta a").hash.split("/").pop();

new MutationObserver((changes) => {
  const ids = [...all(".pane code.id").map((each) => each.textContent), ...all(".instructions > li").map(idOf)];
  const title = document.querySelector(".pane h1")?.textContent;
  if (`${ids}` !== `${onShow.ids}`) onShow = { ids, title, since: performance.now(), unasked: afterAction };
  for (const { target, addedNodes } of changes)
    if (target.id === "toast" && addedNodes.length) window.seen.messages.push(addedNodes[0].firstChild.textContent);
}).observe(document.body, { childList: true, subtree: true });

const asked = () => {
  afterAction = false;
};
addEventListener("hashchange", asked);
addEventListener("click", ({ target }) => target.closest("aside") && asked());

const send = window.fetch;
window.fetch = (call, request) => {
  const { id, ids = [id], dropped = [], draft, changes, hold } = JSON.parse(request.body);
  if (["accept", "drop", "decide_section"].includes(call)) {
    const unticked = all(".instructions > li:has(input:not(:checked))").map(idOf);
    const shown = [onShow.ids, call === "decide_section" && all("dialog[open]").length ? onShow.ids : unticked];
    const { title, since, unasked } = onShow;
    window.seen.verdicts.push({ on: [ids, dropped], shown, title, unasked, shownFor: performance.now() - since });
    afterAction = true;
  }
  if (call === "edit" && !hold) window.seen.replacing.push(changes.title);
  if (call === "add") {
    const [title, tick] = all(".title-field input, .tick input");
    window.seen.written.push({ sent: [draft.title, hold], shown: [title.value, tick.checked] });
  }
  return send(call, request);
};
