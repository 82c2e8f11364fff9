"""Do a warm index and a fresh clone agree after a year of real history, and how long does the fresh clone take?

    python benchmarks/history.py REPOSITORY [--days 365] [--anchors 500]

It anchors symbols, chosen at random, as of that many days before HEAD. One clone then moves to HEAD in 25 stages and is
synced at each. Another is cloned at HEAD and given the same records.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from refactors import anchors_by_title, git

from sidegraph import Project
from sidegraph.graph.extract import extract, language_of

STAGES = 25


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--anchors", type=int, default=500)
    arguments = parser.parse_args()
    os.environ["SIDEGRAPH_SCRIPT"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        warm, fresh = Path(scratch, "warm"), Path(scratch, "fresh")
        for clone in (warm, fresh):
            git(scratch, "clone", "-q", "--shared", arguments.repository.resolve(), clone)
        then = int(git(warm, "log", "-1", "--format=%ct")) - arguments.days * 86_400
        start = git(warm, "rev-list", "-1", "--first-parent", f"--before={then}", "HEAD")
        commits = git(warm, "rev-list", "--first-parent", f"{start}..HEAD").split()
        git(warm, "checkout", "-q", start)
        record(warm, arguments.anchors)
        shutil.copytree(warm / ".sidegraph", fresh / ".sidegraph", ignore=shutil.ignore_patterns("local"))
        for commit in reversed(commits[:: len(commits) // STAGES + 1]):
            git(warm, "checkout", "-q", commit)
            followed = anchors_by_title(warm)
        began, used = time.perf_counter(), sum(os.times()[:4])
        found = anchors_by_title(fresh)
        seconds, used = time.perf_counter() - began, sum(os.times()[:4]) - used
        print(f"{git(warm, 'rev-list', '--count', f'{start}..HEAD')} commits, {len(found)} anchors")
    differing = [title for title in found | followed if found.get(title) != followed.get(title)]
    print(
        ", ".join(
            f"{count} {state}" for state, count in Counter(each["state"] for each in found.values()).most_common()
        )
    )
    print(f"{len(differing)} differ; the fresh clone took {seconds:.1f} s, with {used:.1f} s of CPU")
    sys.exit(bool(differing))


def record(repo, count):
    paths = [path for path in git(repo, "ls-files", "-z").split("\0") if language_of(path) and (repo / path).is_file()]
    targets = {
        f"{path}:{symbol.line}" for path in paths for symbol in extract(path, (repo / path).read_bytes()).symbols
    }
    chosen = random.Random(1).sample(sorted(targets), min(count, len(targets)))
    Project(repo).add(
        *({"kind": "gotcha", "title": each, "choice": f"Mind {each}", "anchors": [each]} for each in chosen)
    )


if __name__ == "__main__":
    main()
