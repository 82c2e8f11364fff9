"""Time every command, MCP tool, hook and page, beside the peers. Linux only; see docs/benchmarks.md.

python benchmarks/speed small=PATH:50 django=PATH:2000 ten=PATH:20000:10 [--peer BIN] [--codegraph BIN]
"""

import argparse
import tempfile
from pathlib import Path

import ours
import peers
from subject import Subject

PARTS = {part.__name__: part for part in (ours.commands, ours.hooks, ours.hosts, ours.tools, ours.page, ours.purge)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("subjects", nargs="+", metavar="NAME=REPOSITORY:RECORDS[:COPIES]")
    parser.add_argument("--peer", type=Path, help="the bin folder with the PyPI sidegraph and graphify")
    parser.add_argument("--codegraph", type=Path, help="the bin folder with codegraph")
    parser.add_argument("--peers-on", nargs="*", help="the subjects to run the peers on (default: all)")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it")
    options = parser.parse_args()
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        for given in options.subjects:
            name, _, rest = given.partition("=")
            source, records, copies = [*rest.split(":"), "1"][:3]
            subject = Subject((options.keep or Path(scratch)) / name, source, int(copies))
            ours.set_up(subject, int(records))
            for part in options.only:
                PARTS[part](subject)
            columns[f"{name}: {subject.size:,} files, {int(records):,} records"] = subject.figures
            if options.peers_on is None or name in options.peers_on:
                for measure, folder in ((peers.sidegraph, options.peer), (peers.codegraph, options.codegraph)):
                    if folder:
                        columns[f"{name}: peer {measure.__name__}"] = measure(subject, folder)
    print_table(columns)


def print_table(columns):
    print("| |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        cells = (
            f"{figures[row]:,.{int(figures[row] < 10)}f}" if row in figures else "" for figures in columns.values()
        )
        print(f"| {row} |", " | ".join(cells), "|")


main()
