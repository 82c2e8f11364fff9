"""Writing the exports in a work tree again, once a record's text must be gone from them."""

from collections.abc import Collection
from pathlib import Path
from posixpath import dirname

from sidegraph.errors import SidegraphError
from sidegraph.exporting import agents_md, madr, okf, rule_files, rules
from sidegraph.exporting.common import Exported
from sidegraph.importing.instructions.files import EXPORT_BEGIN
from sidegraph.index.reader import Index

_HOSTS = {form.folder: host for host, form in rule_files.FORMATS.items()}


def renew_exports(index: Index, ids: Collection[str]) -> Exported:
    """Rewrite each Markdown export that may hold these records, and name the files that may have changed."""
    marks = [*ids, EXPORT_BEGIN, okf.MARK, rule_files.MARK]
    options = ("-l", "-z", "-I", "-F", "--untracked", *(f"-e{mark}" for mark in marks))
    files, problems = [], []
    names = index.workspace.git.fields("grep", *options, check=False)
    for name in dict.fromkeys(dirname(name) if dirname(name) in _HOSTS else name for name in names):
        try:
            done = _renew(index, name, ids)
        except SidegraphError as error:
            done = Exported([], [str(error)])
        index.make_public(False)  # Some exports make it public, and neither the next one nor the caller expects that.
        files += done.files
        problems += done.problems
    return Exported(files, problems)


def _renew(index: Index, name: str, ids: Collection[str]) -> Exported:
    if name in _HOSTS:
        return Exported(rules.export_rules(index, _HOSTS[name]).stale, [])
    file = Path(index.workspace.root, name)
    if file.name == "index.md" and okf.is_bundle(file.parent):
        return okf.export_okf(index, str(file.parent))
    if file.suffix == ".md" and madr.holds_any(file, ids):
        done = madr.export_madr(index, str(file.parent))
        return done._replace(files=[str(file), *done.files])
    if file.is_file() and agents_md.has_block(file):
        return Exported([str(agents_md.update_agents_md(index, str(file))[0])], [])
    return Exported([], [])
