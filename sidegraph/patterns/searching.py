"""Running searches within a time limit, and on several cores when there are many.

A call into ast-grep cannot be interrupted. So what may be slow runs in another process, which ends itself in time.
"""

import io
import marshal
import os
import sys
from collections.abc import Sequence

from sidegraph.patterns.pattern import Pattern, Search
from sidegraph.patterns.source import Found, Match

_START = "import sys; sys.path[:] = sys.argv[1:]; from sidegraph.patterns.searching import serve; serve()"
_MOST_WORKERS = 8
_MOST_IN_PROCESS = 120_000  # So many characters are parsed sooner than a process starts.
_WORKER_CHARACTERS = 400_000
_SLOW = Found([], "the search took too long", settled=False)


def run(searches: Sequence[Search], seconds: float = 5) -> list[list[Found]]:
    """Return what each search finds. One that takes longer than `seconds` gives a doubt."""
    size = sum(len(search.text) for search in searches)
    if size < _MOST_IN_PROCESS and not any(each.may_be_slow for search in searches for each in search.patterns):
        return [search.run() for search in searches]
    count = min(os.cpu_count() or 1, _MOST_WORKERS, len(searches), size // _WORKER_CHARACTERS + 1)
    if count == 1:
        return _in_worker(searches, seconds)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as pool:
        shares = list(pool.map(lambda first: _in_worker(searches[first::count], seconds), range(count)))
    return [shares[at % count][at // count] for at in range(len(searches))]


def _in_worker(searches: Sequence[Search], seconds: float, retries: int = 1) -> list[list[Found]]:
    """Run searches in another process. If one ends it by taking too long, a new process gets those after it."""
    import subprocess

    jobs = [(path, text, [(each.writes, each.language.name) for each in patterns]) for path, text, patterns in searches]
    command = [sys.executable, "-I", "-S", "-c", _START, *map(str, sys.path)]
    output = subprocess.run(command, input=marshal.dumps((seconds, jobs)), capture_output=True, check=False).stdout
    stream, done = io.BytesIO(output), []
    while stream.tell() < len(output):
        done.append([Found(list(map(Match._make, matches)), *doubt) for matches, *doubt in marshal.load(stream)])
    left = searches[len(done) :]
    if retries and len(left) > 1:
        return [*done, [_SLOW] * len(left[0].patterns), *_in_worker(left[1:], seconds, retries - 1)]
    return done + [[_SLOW] * len(search.patterns) for search in left]


def serve() -> None:
    """Be the worker: read searches from stdin, and write each result as soon as it is known."""
    import faulthandler

    seconds, jobs = marshal.loads(sys.stdin.buffer.read())
    for path, text, patterns in jobs:
        faulthandler.dump_traceback_later(seconds, exit=True)  # Its timer needs no interpreter lock.
        found = Search(path, text, [Pattern(*each) for each in patterns]).run()
        faulthandler.cancel_dump_traceback_later()
        marshal.dump([(list(map(tuple, matches)), *doubt) for matches, *doubt in found], sys.stdout.buffer)
        sys.stdout.buffer.flush()
