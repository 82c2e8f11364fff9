"""`doctor --fix`: put the store right without losing a word."""

import os
import shutil
from pathlib import Path

from sidegraph.doctor import gaps
from sidegraph.doctor.verify import verify
from sidegraph.index import store_history
from sidegraph.index.reader import Index
from sidegraph.model.terms import Scope, Section
from sidegraph.model.text import inline
from sidegraph.store.entry import named_id
from sidegraph.writes import gate


def repair(index: Index) -> list[str]:
    """Restore and refile what can be, and return a line for each thing done."""
    with gate.write_lock(index):
        done = []
        blanked = [finding.record for finding in verify(index) if finding.code == "blanked"]
        for path, scope, section, entry_id, fault, *_ in index.entries.all():
            if (fault or entry_id in blanked) and os.path.isfile(path) and not os.path.islink(path):
                done += _mend(index, path, scope, section)
        index.indexer.reload_stores(every_file=True)
        lost = {version.path: version for version in (*gaps.missing_links(index), *store_history.removed(index))}
        for version in lost.values():
            gate.overwrite(index, "project", Path(index.workspace.root, version.path), version.content)
            done.append(f"Restored {inline(version.path)} from git.")
        return done


def _mend(index: Index, path: str, scope: Scope, section: Section) -> list[str]:
    shown, entry = index.workspace.shown_path(path), index.workspace.store(scope).read(section, path)
    original = store_history.original(index, shown) if scope == "project" else None
    done = []
    if entry.fault == "edited" and section == "records" and entry.body:
        gate.refile(index, scope, [entry.body])
        done.append(f"Filed the edited {inline(shown)} as the draft {entry.id}.")
        if not original or not index.entries.events_naming(named_id(os.path.basename(path))):
            os.unlink(path)
            return done
    elif original:
        kept = Path(index.workspace.folder, "local", f"damaged-{os.urandom(4).hex()}-{os.path.basename(path)}")
        shutil.copyfile(path, kept)
        done.append(f"Kept the damaged text as {inline(index.workspace.shown_path(str(kept)))}.")
    else:
        return []
    gate.overwrite(index, scope, Path(path), original.content)
    return [*done, f"Restored {inline(shown)} from git."]
