"""What each call starts with: a request on the right work tree, by an agent."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from sidegraph.errors import SidegraphError
from sidegraph.git import Git
from sidegraph.index import targets
from sidegraph.index.reader import Freshness
from sidegraph.model.records import Actor
from sidegraph.model.text import inline
from sidegraph.service.request import Request, open_request
from sidegraph.workspace import find_root

Call = Context[Any, Any]


@contextlib.contextmanager
def requested(call: Call | None, named: Iterable[str] = (), freshness: Freshness = "quick") -> Iterator[Request]:
    """Open the work tree that holds the `named` targets. Every caller is an agent, whatever its environment says."""
    session = str(dict((call and call.request_context.meta) or {}).get("sessionId") or "")
    client = call.session.client_params if call else None
    by = Actor(kind="agent", name=inline(client.client_info.name, 60) if client else "")
    try:
        with open_request(_work_tree(named), freshness, by=by, session=session) as request:
            yield request
    except (SidegraphError, OSError) as error:
        raise ToolError(str(error)) from None


def worktree_note(request: Request) -> list[str]:
    """Return a note if the call was not served from the work tree that the server started in."""
    root = request.index.workspace.root
    return [] if root == find_root(".") else [f"This is the work tree {inline(root)}."]


def _work_tree(named: Iterable[str]) -> str:
    """Return a folder in the work tree that the absolute paths among some targets lie in, or else in the server's."""
    home = find_root(".")
    absolute = (targets.split(target).path for target in named if os.path.isabs(target) and target.isprintable())
    roots = {root for root in map(find_root, absolute) if root}
    if home is None:
        return next(iter(roots), ".")
    if roots <= {home}:
        return "."
    if len(roots) > 1:
        raise SidegraphError(f"Those paths lie in several work trees: {inline(', '.join(sorted(roots)))}. Ask apart.")
    root = roots.pop()
    nested = root.startswith(os.path.join(home, ""))
    if not nested and not os.path.samefile(Git(root).common_dir, Git(home).common_dir):
        raise SidegraphError(f"{inline(root)} is another repository. This server serves {inline(home)}.")
    return root
