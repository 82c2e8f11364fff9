"""The table of contents, and one domain in depth."""

from collections import Counter
from collections.abc import Mapping
from posixpath import basename

from sidegraph.domains import areas
from sidegraph.domains.membership import Membership, Node
from sidegraph.errors import NotFound
from sidegraph.index import targets
from sidegraph.index.domains import domains
from sidegraph.index.reader import Index
from sidegraph.model.records import Draft
from sidegraph.model.text import count, fitting, inline, some_of
from sidegraph.recall import context
from sidegraph.recall.answer import Answer, answer
from sidegraph.recall.nearby import touching

_MOST_NAMED = 8


def tree(index: Index) -> list[Node]:
    """Return the domains in force, each before those below it."""
    index.current_graph()
    return Membership(index, domains(index)).nodes()


def outline(index: Index, nodes: list[Node]) -> list[str]:
    lines = [heading(node) + (f". {inline(node['summary'], 160)}" if node["summary"] else "") for node in nodes]
    if waiting := index.records.ids(statuses=["proposed"], kinds=["domain"]):
        lines.append(f"Awaiting a person's review (`sidegraph ratify`): {count(len(waiting), 'domain')}.")
    return lines or ["No domain is named yet. `sidegraph domains suggest` proposes some."]


def drill_down(index: Index, domain: str = "", budget: int = context.BUDGET) -> Answer:
    """Return one domain with its records, or with no name the table of contents and the unnamed areas."""
    index.current_graph()
    if not domain.strip():
        lines = outline(index, tree(index))
        if unnamed := areas.suggest(index):
            lines += ["Areas with no name yet (guesses, not records):", *map(area_line, unnamed)]
        return answer(index, [], budget=budget, notes=_within_budget(lines, budget))
    (target,) = targets.exact(index, "domain:" + domain.strip().removeprefix("domain:"))
    membership = Membership(index, domains(index))
    if target.stored_path not in membership.domains:
        raise NotFound(
            f"The domain {target.stored_path} is only a draft. A person can accept it with `sidegraph ratify`."
        )
    ids = [hit.id for hit in touching(index, [target])]
    lines = [*_about(membership, target.stored_path), "Its records:" if ids else "No record is anchored in it."]
    return answer(index, ids, budget=budget, notes=_within_budget(lines, budget // 2 if ids else budget))


def heading(node: Node) -> str:
    title = f" ({inline(node['title'], 80)})" if node["title"] != node["slug"] and node["id"] else ""
    name = f"domain:{node['slug']}" if node["id"] else f"area {node['slug']}"
    return f"{'  ' * node['depth']}- {name}{title}: {count(node['files'], 'source file')}, {tally(node)}"


def tally(node: Node) -> str:
    return count(node["records"], "record") + (f" ({count(node['mistakes'], 'mistake')})" if node["mistakes"] else "")


def area_line(draft: Draft) -> str:
    """Describe an area. Its summary names its folder, so paths are listed only for a part of one."""
    parent = f", part of {draft['parent']}" if draft["parent"] else ""
    line = f"- area {draft['slug']}{parent}: {inline(draft['summary'], 200)}"
    first, *others = draft["paths"]
    if others or first.removesuffix("**") not in draft["summary"]:
        line += f"\n  Holds: {_few([basename(path.removesuffix('/**')) for path in draft['paths']])}"
    return line


def weighted(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{slug} ({size})" for slug, size in Counter(sizes).most_common())


def _about(membership: Membership, slug: str) -> list[str]:
    nodes = {node["slug"]: node for node in membership.nodes()}
    node, inside = nodes[slug], membership.files[slug]
    crossing = sorted((path, to) for path, to in membership.links if (path in inside) != (to in inside))
    needs = Counter(membership.owners.get(to, "(no domain)") for path, to in crossing if path in inside)
    serves = Counter(membership.owners.get(path, "(no domain)") for path, to in crossing if to in inside)
    entry_points = Counter(to for _, to in crossing if to in inside)
    facts = {
        "Summary": inline(node["summary"], 600),
        "Part of": node["parent"] and f"domain:{node['parent']}",
        "Paths": _few(node["paths"]),
        "Imports": weighted(needs),
        "Imported by": weighted(serves),
        "Most imported files": _few([path for path, _ in entry_points.most_common(3)]),
    }
    below = [heading(other | {"depth": 1}) for other in nodes.values() if other["parent"] == slug]
    return [heading(node | {"depth": 0}), *(f"  {name}: {text}" for name, text in facts.items() if text), *below]


def _few(names: list[str]) -> str:
    return some_of(names, _MOST_NAMED, 100)


def _within_budget(lines: list[str], budget: int) -> list[str]:
    """Return the lines that fit, and a count of the rest."""
    if len("\n".join(lines)) <= budget:
        return lines
    kept = fitting(lines, budget - 40)
    return [*kept, f"({count(len(lines) - len(kept), 'more line')} left out.)"]
