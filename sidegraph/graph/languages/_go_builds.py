"""Go's build constraints, from a file's name and its `//go:build` line."""

import ast
import re
from functools import lru_cache
from itertools import product

from sidegraph.graph.repository import Repository

_UNIX = "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|linux|netbsd|openbsd|solaris"
_SYSTEMS = f"{_UNIX}|js|plan9|wasip1|windows|zos"
_PROCESSORS = "386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm"
_ALSO = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_TAG = r"[\w.]+"
_MOST_FREE_TAGS = 4
_LONGEST = 400


def built_together(repository: Repository, path: str, other: str) -> bool:
    """Tell whether some build may have both files."""
    own = repository.memo(_constraints, path)
    return not own or _can_hold(" && ".join(own + repository.memo(_constraints, other)))


def _constraints(repository: Repository, path: str) -> list[str]:
    ending = re.search(rf"(?:_({_SYSTEMS}))?(?:_({_PROCESSORS}))?(?:_test)?\.go$", path)
    header = re.split(r"(?m)^package\b", repository.text(path), maxsplit=1)[0]
    lines = [f"({line.strip()})" for line in re.findall(r"(?m)^//go:build (.*)", header)]
    return [*filter(None, ending.groups() if ending else ()), *lines]


@lru_cache(1024)
def _can_hold(constraint: str) -> bool:
    """Tell whether some choice of tags satisfies a constraint. One that is malformed or too intricate may hold."""
    tags = set(re.findall(_TAG, constraint))
    free = [tag for tag in tags if not re.fullmatch(f"{_SYSTEMS}|{_PROCESSORS}|unix", tag)]
    if len(free) > _MOST_FREE_TAGS or len(constraint) > _LONGEST:
        return True
    spelled = re.sub(_TAG, r"'\g<0>'", constraint).replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        tree = ast.parse(spelled.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        return True
    systems = [{name, _ALSO.get(name), "unix" if name in _UNIX.split("|") else ""} for name in _SYSTEMS.split("|")]
    choices = product(systems, [*tags.intersection(_PROCESSORS.split("|")), ""], *([tag, ""] for tag in free))
    return any(_holds(tree, {*system, *others}) for system, *others in choices)


def _holds(node: ast.expr, tags: set[str | None]) -> bool:
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(_holds(each, tags) for each in node.values)
    if isinstance(node, ast.UnaryOp):
        return not _holds(node.operand, tags)
    return not isinstance(node, ast.Constant) or node.value in tags
