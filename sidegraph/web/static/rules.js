// The rules in force, each with its verdict on the work tree.

import { ask } from "./api.js";
import { command, count, empty, fill, h, pane } from "./dom.js";
import { ruleVerdict } from "./proof.js";
import { phrase } from "./prose.js";
import { address } from "./route.js";

const EXAMPLE = `kind: constraint
title: The core does not know the web
choice: It must run in workers too.
rule: {type: forbid, from: [core/**], to: [web/**]}`;

export async function rulesView(into) {
  const { rules } = await ask("rules");
  const holding = rules.filter((rule) => rule.verdict === "holds").length;
  const heading = h(
    "header",
    h("h1", "Rules"),
    h(
      "p.byline",
      `${holding} of ${count(rules.length, "rule")} in force ${holding === 1 ? "holds" : "hold"} on the work tree.`,
    ),
  );
  fill(into, pane(rules.length ? h("article.rules", heading, rules.map(entry)) : nothing()));
}

function entry(rule) {
  const title = h("h3", h("a", { href: address("records", rule.id) }, phrase(rule.title)));
  return h("section.rule", title, h("p.sentence", rule.sentence), ruleVerdict(rule));
}

function nothing() {
  return empty(
    "No rule is in force",
    h(
      "p",
      phrase(
        "A constraint can carry a rule, which `sidegraph check` then enforces. Write one here, or give a file like this to `sidegraph add --from`:",
      ),
    ),
    command(EXAMPLE),
  );
}
