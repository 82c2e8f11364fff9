import os
import shlex
from collections.abc import Mapping, Sequence

import click

from sidegraph.cli.common import Command, can_ask, report, requested
from sidegraph.cli.terminal import clear_progress
from sidegraph.hosts import install as hosts
from sidegraph.importing.instructions.files import usual_files
from sidegraph.importing.run import Imported, import_paths, importable
from sidegraph.index.commits import start_reading
from sidegraph.index.reader import Index
from sidegraph.index.targets import anchor_label
from sidegraph.model.anchor import LIVE
from sidegraph.model.paths import STORE
from sidegraph.model.terms import OPEN, POLICIES, Policy
from sidegraph.model.text import inline
from sidegraph.recall import context
from sidegraph.service import writing
from sidegraph.service.request import Request
from sidegraph.store import config
from sidegraph.sync import sync
from sidegraph.triggers.registry import load
from sidegraph.wiring import git_hooks
from sidegraph.wiring.report import Note
from sidegraph.workspace import Workspace

_MOMENTS_SHOWN = 3
_NEXT = """
Next: record something that the code cannot tell:
  sidegraph add --kind gotcha --title "…" --choice "…" --anchor path/to/file::function
`sidegraph suggest` finds candidates in this repository's history."""
_REVIEW = "\nNext: accept the instructions that should stop an agent with `sidegraph ratify`."
_ASK_MERGED = "What an agent records is a draft until a person accepts it. Merging its pull request can count as that."
_PROTECTED = "That is safe only if your main branch is a protected branch."
_NO_HOST = "No agent host was found. `sidegraph init --host NAME` connects one, and --help lists the names."
_JOINING = "\nThere are records already. `sidegraph why PATH` says what to know before touching some code."


@click.command("init", cls=Command)
@click.option("--yes", "-y", is_flag=True, help="Take the default answer to every question.")
@click.option("--host", "named", multiple=True, type=click.Choice([*hosts.HOSTS, "none"]), help="Default: those found.")
@click.option("--no-hooks", is_flag=True, help="Leave git's hooks alone.")
@click.option("--check-hook", is_flag=True, help="Also check the rules before each commit.")
@click.option("--trailers", is_flag=True, help="Also name a commit's records in its message.")
@click.option("--ratify-policy", type=click.Choice(POLICIES), help="Which of an agent's drafts need no review.")
@click.option("--remove", is_flag=True, help="Undo the wiring. The records stay.")
def command(
    yes: bool,
    named: tuple[str, ...],
    no_hooks: bool,
    check_hook: bool,
    trailers: bool,
    ratify_policy: Policy | None,
    remove: bool,
) -> None:
    """Set this repository up: the store, the graph, git hooks and agent hosts."""
    if remove:
        workspace = Workspace()
        told = [*git_hooks.remove(workspace.git), *hosts.unwire(workspace.root)]
        _report([*told, Note("The records in .sidegraph/ stay.")], {})
        return
    if no_hooks and (check_hook or trailers):
        raise click.UsageError("--check-hook and --trailers are git hooks, so they do not go with --no-hooks.")
    with requested() as request:
        index, asking = request.index, can_ask(request) and not yes

        def agreed(question: str) -> bool:
            clear_progress()
            return not asking or click.confirm(question, default=True)

        joining = index.records.ids(scopes=["project"])
        is_new = not joining and not os.path.exists(os.path.join(index.workspace.folder, config.NAME))
        told = _set_up(request, ratify_policy, is_new=is_new, asking=asking)
        if not no_hooks and agreed("Add git hooks that keep Sidegraph's index fresh after a commit or a checkout?"):
            told += git_hooks.install(index.workspace.git, check=check_hook, trailers=trailers)
        if not (offered := named or hosts.detect(index.workspace.root)):
            told.append(Note(_NO_HOST))
        chosen = [host for host in offered if host != "none" and (named or agreed(f"Connect {host}?"))]
        told += dict.fromkeys(line for host in chosen for line in hosts.wire(index.workspace.root, host))
        index.current_graph()
        for what, paths in {"decisions": importable(index), "instructions": usual_files(index.tree.files)}.items():
            if not (found := inline(", ".join(paths), 200)):
                continue
            if yes or (asking and agreed(f"Import the {what} in {found}?")):
                given = [os.path.join(index.workspace.root, path) for path in paths]
                done = import_paths(index, request.by, given)
                example = _first_answer(index, done) if what == "decisions" else _first_triggers(done)
                told += map(Note, [*done.problems, *done.notes, *example])
            else:
                told.append(Note(f"There are {what} in {found}: `sidegraph import` brings them in."))
        summary = sync(index)
        start_reading(index)
        has_drafts = index.records.ids(imported=True, has_trigger=True, statuses=["proposed"])
        told += [
            Note(summary.text()),
            *_to_commit(index, chosen),
            Note(_REVIEW if has_drafts else _JOINING if joining else _NEXT),
        ]
    _report(told, summary._asdict(), summary.problems)


def _report(told: list[Note], data: Mapping[str, object], earlier: Sequence[str] = ()) -> None:
    """Print the notes, and exit 1 if any tells of a failure."""
    lines, problems = [note.text for note in told], [note.text for note in told if note.failed]
    ending = ["\nSome of the wiring could not be written: see above."] if problems else []
    text = "\n".join(lines + ending)
    report({"notes": lines, **data, "problems": [*earlier, *problems]}, text, failed=bool(problems))


def _set_up(request: Request, policy: Policy | None, *, is_new: bool, asking: bool) -> list[Note]:
    """Create the store. A new one in a repository with a remote is offered the policy `merged`."""
    is_offered = is_new and not policy and bool(request.index.workspace.git.text("remote"))
    if is_offered and asking:
        clear_progress()
        policy = (
            "merged" if click.confirm(f"{_ASK_MERGED}\n{_PROTECTED} Accept drafts by merging?", default=False) else None
        )
    told = [Note(writing.set_up(request, policy))]
    if policy == "merged":
        told.append(Note(f"It starts once .sidegraph/config.yaml is in the trunk. {_PROTECTED}"))
    elif is_offered and not asking:
        told.append(Note(f"`--ratify-policy merged` accepts drafts when their pull request is merged. {_PROTECTED}"))
    return told


def _to_commit(index: Index, chosen: list[str]) -> list[Note]:
    """Return the command that stages the store and these hosts' settings, if any of them is new or changed."""
    options = ("ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", STORE)
    found = index.workspace.git.fields(*options, *hosts.shared_files(index.workspace.root, chosen))
    names = dict.fromkeys(STORE if path.startswith(f"{STORE}/") else path for path in found)
    return (
        [Note(f"For your team to have this too, commit it: `git add {' '.join(names)}`, from the root.")]
        if names
        else []
    )


def _first_triggers(imported: Imported) -> list[str]:
    """Return the first mistakes that imported instructions can stop."""
    moments = [load(trigger).claim() for record in imported.records for trigger in record["when"][:1]]
    return [f"  One speaks when an agent {inline(moment, 200)}." for moment in moments[:_MOMENTS_SHOWN]]


def _first_answer(index: Index, imported: Imported) -> list[str]:
    """Return a question that imported decisions answer, and that answer."""
    best = sorted(imported.records, key=lambda record: (record["status"] not in OPEN, record["status"] != "accepted"))
    if not best:
        return []
    anchors = (anchor for record in best if record["status"] in OPEN for anchor in record["anchors"])
    if anchor := next((anchor for anchor in anchors if anchor["state"] in LIVE), None):
        target, task = anchor_label(anchor), ""
        typed = shlex.quote(inline(target))
    else:
        target, task = ".", best[0]["title"]
        typed = f". --task {shlex.quote(inline(task, 80))}"
    return [f"\n$ sidegraph why {typed}", context.why(index, [target], task, budget=1500).text, ""]
