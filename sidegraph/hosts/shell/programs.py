"""What the usual file programs do with their arguments. Paths come back as they were written."""

import os
import re
from collections.abc import Callable

from sidegraph.hosts.shell.invocation import STDIN, Invocation, Listing, Options
from sidegraph.hosts.touch import MOST_PATTERNS, Locate, Touch, between, everything, matching, nothing, writing

_LAST_LINE = 1 << 30
_SEARCH_VALUES = "e f m A B C regexp file max-count context after-context before-context"
SEARCHES = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), "d D include exclude exclude-dir"),
    "rg": "g t T r j M d E glob iglob type type-not replace max-depth max-columns sort color threads",
}
"""Each search program, with its own options that take a value."""
_WRITES = (
    r"""open\([^\n]{0,200}?,\s*(?:mode\s*=\s*)?['"](?:[wax]|r\+)b?\+?['"]|\.open\(['"][wa]|inplace\s*=\s*True"""
    r"|\b(?:write_text|write_bytes|writeFile|appendFile|unlink|rmtree|rmSync|os\.remove|File\.write|File\.delete)"
)


def touches_of(call: Invocation) -> list[Touch]:
    reader = _READERS.get("python" if call.program.startswith("python") else call.program)
    return reader(call) if reader and call.args[:1] not in (["--help"], ["--version"]) else []


def parse_search(call: Invocation) -> tuple[Options, list[str], list[str]]:
    """Return a search's options, patterns and paths."""
    options, paths = call.parse(f"{_SEARCH_VALUES} {SEARCHES[call.program]}")
    patterns = options.values("e", "regexp")
    if patterns or options.values("f", "file", "files"):
        return options, patterns, paths
    return options, paths[:1], paths[1:]


def _reads(paths: list[str], locate: Locate = everything, pattern: str = "") -> list[Touch]:
    return [Touch(path, False, locate, pattern) for path in paths or [STDIN]]


def _edits(paths: list[str], locate: Locate = everything) -> list[Touch]:
    return [Touch(path, True, locate) for path in paths if path]


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


def _count(call: Invocation) -> tuple[str, list[str]]:
    spelled = [f"-n{arg[1:]}" if index == 0 and arg[1:].isdecimal() else arg for index, arg in enumerate(call.args)]
    options, paths = call._replace(args=spelled).parse("n c lines bytes")
    return ["10", *options.values("n", "lines")][-1], paths


def _head(call: Invocation) -> list[Touch]:
    count, paths = _count(call)
    return _reads(paths, between(1, _number(count, _LAST_LINE)))


def _tail(call: Invocation) -> list[Touch]:
    count, paths = _count(call)
    if count.startswith("+"):
        return _reads(paths, between(_number(count[1:], 1), _LAST_LINE))
    return _reads(paths, lambda lines: [(max(len(lines) - _number(count.lstrip("-"), 10) + 1, 1), len(lines))])


def _search(call: Invocation) -> list[Touch]:
    options, patterns, paths = parse_search(call)
    if options.values("files"):
        return []
    locate = everything if options.values("v", "invert-match") else matching(patterns)
    return _reads(paths, locate, "|".join(patterns))


def _awk(call: Invocation) -> list[Touch]:
    options, operands = call.parse("F v f i include")
    if options.values("f"):
        operands = ["", *operands]
    if "inplace" in options.values("i", "include"):
        return _edits(operands[1:])
    found = re.search(r"NR *[>=]=? *(\d{1,9}) *(?:&&|,) *NR *[<=]=? *(\d{1,9})", "".join(operands[:1]))
    return _reads(operands[1:], between(int(found[1]), int(found[2])) if found else everything)


def _sed(call: Invocation) -> list[Touch]:
    # A backup suffix is joined to -i with GNU sed, and an empty one follows it with BSD sed.
    args = [re.sub(r"^(-[nErsuz]*[iI]).*", r"\1", arg) if arg[:1] == "-" else arg for arg in call.args if arg]
    options, paths = call._replace(args=args).parse("e f expression file")
    scripts = options.values("e", "expression")
    if not scripts and not options.values("f", "file"):
        scripts, paths = paths[:1], paths[1:]
    quiet = options.values("n", "quiet", "silent")
    if options.values("i", "I", "in-place"):
        return _edits(
            paths, everything if quiet or options.values("z", "null-data", "f", "file") else _addressed(scripts)
        )
    return _reads(paths, _addressed(scripts) if quiet else everything)


def _perl(call: Invocation) -> list[Touch]:
    args = [arg.partition(".")[0] if arg[:1] == "-" else arg for arg in call.args]
    options, paths = call._replace(args=args).parse("e E M I r")
    if not options.values("i") or not args[0].startswith("-"):  # The options after a script's name are its own.
        return _script(call)
    is_by_line = options.values("p") and not options.values("0", "g")
    return _edits(paths, _addressed(options.values("e", "E")) if is_by_line else everything)


def _addressed(scripts: list[str]) -> Locate:
    """Locate the lines that sed commands work on, or all of them where that is not plain."""
    parts = [_address(part.strip()) for script in scripts for part in re.split(r"[;\n]", script) if part.strip()]
    if not 0 < len(parts) <= MOST_PATTERNS or everything in parts:
        return everything
    return lambda lines: [span for part in parts for span in part(lines)]


def _address(command: str) -> Locate:
    if found := re.match(r"(\d{1,9})(?:,(\+?)(\d{1,9}|\$))? *[a-z{]", command):
        first = int(found[1])
        return between(first, _number(found[3] or found[1], _LAST_LINE) + first * bool(found[2]))
    if found := re.match(r"/((?:[^/\\]|\\.)*)/ *[dpsaic]", command):
        return matching([found[1]])
    if found := re.match(r"s([^\w\\ ])((?:(?!\1)[^\\]|\\.)*)\1", command):
        return matching([found[2]])
    return everything


def _tee(call: Invocation) -> list[Touch]:
    options, paths = call.parse()
    return [writing(path, call.stdin, appends=bool(options.values("a", "append"))) for path in paths if path]


def _remove(call: Invocation) -> list[Touch]:
    options, paths = call.parse("s size n")
    if options.values("r", "R", "recursive") or call.program in ("trash", "rimraf"):
        return [Touch(path, True, reach=lambda file: everything) for path in paths if path]
    return _edits(paths)


def _editor(call: Invocation) -> list[Touch]:
    """Read a call of `ed` or `vim`, which changes a file only if one of its commands writes."""
    options, paths = call.parse("c S u cmd")
    commands = "\n".join([call.stdin, *options.values("c", "cmd"), *(path[1:] for path in paths if path[:1] == "+")])
    is_unknown = not commands.strip() and (call.program in ("ed", "ex") or options.values("e", "s", "S"))
    writes = re.search(r"(?m)(?:^|[|:]|\\n) *(?:w|wq|x|wa|wqa|xa|write|update)\b", commands)
    return _edits([path for path in paths if path[:1] != "+"]) if writes or is_unknown else []


def _sd(call: Invocation) -> list[Touch]:
    options, operands = call.parse("f n flags max-replacements")
    return [] if options.values("p", "preview") else _edits(operands[2:], matching(operands[:1]))


def _dd(call: Invocation) -> list[Touch]:
    return _edits([arg.removeprefix("of=") for arg in call.args if arg.startswith("of=")])


def _output_option(call: Invocation) -> list[Touch]:
    return _edits(call.parse("o t X output")[0].values("o", "output"))


def _script(call: Invocation) -> list[Touch]:
    """Read a script that is spelled out on the line. If it writes at all, it may write each path that it quotes."""
    options, operands = call.parse("c e eval")
    script = "\n".join(options.values("c", "e", "eval")) or (call.stdin if operands[:1] in ([], [STDIN]) else "")
    if not re.search(_WRITES, script):
        return []
    quoted = dict.fromkeys([*re.findall(r"""['"]([\w./@-]{1,300})['"]""", script), *operands])
    reach = (lambda file: everything) if re.search("rmtree|rmSync", script) else None
    # A guess must not bring on the store's denial, which no retry passes.
    return [
        Touch(word, True, reach=reach)
        for word in quoted
        if ".sidegraph" not in word and (isinstance(word, Listing) or os.path.exists(call.path(word)))
    ]


def _copy(call: Invocation) -> list[Touch]:
    options, sources, target = _transfer(call)
    if not sources or options.values("n", "no-clobber", "dry-run"):
        return []

    def onto(source: str, destination: str) -> Touch:
        def reach(file: str) -> Locate | None:
            inside = os.path.relpath(file, call.path(destination))
            is_replaced = options.values("delete") or os.path.exists(os.path.join(call.path(source), inside))
            return everything if is_replaced else None

        return Touch(destination, True, reach=reach if os.path.isdir(call.path(source)) else None)

    def inside_target(source: str) -> str:
        is_merged = options.values("T", "no-target-directory") or (call.program == "rsync" and source.endswith("/"))
        return target if is_merged else os.path.join(target, os.path.basename(source.rstrip("/")))

    return [*_edits([target]), *(onto(source, inside_target(source)) for source in sources)]


def _move(call: Invocation) -> list[Touch]:
    """Read a move. Anchors follow it, unless the code leaves the work tree or stops being a file of its language."""
    from sidegraph.workspace import find_root

    options, sources, target = _transfer(call)
    destination = call.path(target)
    if options.values("n", "dry-run") or not destination.isprintable():
        return []

    def reach(file: str) -> Locate:
        is_renamed = not os.path.isdir(destination) and not any(os.path.isdir(call.path(s)) for s in sources)
        changes_kind = is_renamed and os.path.splitext(file)[1] != os.path.splitext(destination)[1]
        return everything if changes_kind or find_root(file) != find_root(destination) else nothing

    return [Touch(source, True, nothing, reach=reach) for source in sources if source] + _copy(call)


def _transfer(call: Invocation) -> tuple[Options, list[str], str]:
    """Return the options, the sources and the target of a program such as `cp`."""
    options, paths = call.parse(("" if call.program == "rsync" else "t m ") + "target-directory exclude")
    *sources, target = [*paths, *filter(None, options.values("t", "target-directory"))] or [""]
    return options, sources, target


def _patch(call: Invocation) -> list[Touch]:
    """Read a call of `patch` or `git apply`. A diff that cannot be read may change any file of the folder."""
    from sidegraph.hosts.patch import read_diff

    options, operands = call.parse("p i d o input directory strip output")
    only_reads = options.values("check", "stat", "numstat", "summary", "cached", "dry-run", "o", "output")
    if (only_reads and not options.values("apply")) or options.values("abort", "quit", "continue", "skip", "resolved"):
        return []
    is_git = call.program == "git apply"
    names = operands if is_git else options.values("i", "input") + operands[1:]
    strip = [*options.values("p", "strip"), "1" if is_git else ""][0]
    folder = [*options.values("d", "directory"), "."][0]
    diff = "\n".join(map(call.read, names or [STDIN]))
    touches = read_diff(diff, _number(strip, -1), reverse=bool(options.values("R", "reverse")))
    if operands and not is_git:
        return [touch._replace(path=operands[0]) for touch in touches] or _edits(operands[:1])
    placed = [touch._replace(path=os.path.join(folder, touch.path)) for touch in touches]
    return placed if placed or "diff --git" in diff else [Touch(folder, True, reach=lambda file: everything)]


def _apply_patch(call: Invocation) -> list[Touch]:
    from sidegraph.hosts.patch import read_patch

    return read_patch(call.stdin or "".join(call.args[:1]), call.folder)


_READERS: dict[str, Callable[[Invocation], list[Touch]]] = {
    **dict.fromkeys(("cat", "nl", "bat", "less", "more"), lambda call: _reads(call.parse()[1])),
    **dict.fromkeys(SEARCHES, _search),
    **dict.fromkeys(("rm", "unlink", "truncate", "shred", "trash", "rimraf"), _remove),
    **dict.fromkeys(("cp", "install", "rsync", "ln"), _copy),
    **dict.fromkeys(("ed", "ex", "vi", "vim", "nvim"), _editor),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("perl", "ruby"), _perl),
    **dict.fromkeys(("python", "node"), _script),
    **dict.fromkeys(("tee", "sponge"), _tee),
    **dict.fromkeys(("patch", "git apply"), _patch),
    "apply_patch": _apply_patch,
    "head": _head,
    "tail": _tail,
    "sd": _sd,
    "dd": _dd,
    **dict.fromkeys(("sort", "curl"), _output_option),
    "mv": _move,
}
