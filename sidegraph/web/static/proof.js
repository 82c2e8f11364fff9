// What a rule or a trigger matches: today, in past commits, and in agents' calls.

import { ALL, ask, given } from "./api.js";
import { findings } from "./code.js";
import { count, h } from "./dom.js";
import { later } from "./later.js";
import { badge } from "./marks.js";
import { phrase } from "./prose.js";

/** @param {Verdict} today @param {() => Promise<Verdict>} whole Gives the same with every finding. */
export function ruleVerdict(today, whole = () => ask("findings", { id: today.id })) {
  const frozen = findings(today.frozen, async () => (await whole()).frozen);
  return [
    h("p.verdict", badge(today.verdict), today.blocks && badge("blocking"), h("span", phrase(today.reason))),
    findings(today.findings, async () => (await whole()).findings),
    frozen && h("details", h("summary", count(today.frozen.total, "frozen violation")), frozen),
    today.upkeep.map((note) => h("p.faint", phrase(note))),
  ];
}

/** A stored record's triggers in words, and then with their proof. @param {Detail} record */
export function triggers({ id, moments, rule, refusal }) {
  const words = moments.map((moment) => h("p.sentence", phrase(moment)));
  if (given.exported || refusal || !(words.length || rule)) return words;
  return later("proof", { id }, (found) => proof(found, () => ask("proof", { id, ...ALL })), words);
}

/** @param {Proof} found @param {() => Promise<any>} whole Gives the same with every place. */
export function proof(found, whole) {
  const { replay, denials } = found;
  const matches = ({ claim, today }, at) => [
    h("p.sentence", phrase(`An agent ${claim}.`)),
    today && h("p.sum", `Today it matches ${today.total ? count(today.total, "place") : "nothing"}.`),
    today && findings(today, async () => (await whole()).triggers[at].today, 5, 80),
  ];
  return [
    found.triggers.map(matches),
    replay && [
      h(
        "p.sum",
        `In the last ${count(replay.commits, "commit")}, it would have spoken on ${replay.spoken || "none"}.`,
        replay.cut_short && phrase(" To save time, not every commit was replayed. `sidegraph replay` does them all."),
      ),
      findings(replay, async () => (await whole()).replay, 5, 80),
    ],
    denials && h("p.sum", `Calls that it held back here: ${denials.heeded} heeded, ${denials.overridden} overridden.`),
  ];
}
