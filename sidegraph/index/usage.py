"""Local counts of what was delivered to agents. They never leave the machine."""

import contextlib
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sidegraph.database import Database, Row
from sidegraph.index.reader import Index

_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (via TEXT PRIMARY KEY, times INTEGER, characters INTEGER, first REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS shown (
    record TEXT, via TEXT, times INTEGER, last REAL, PRIMARY KEY (record, via)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS denials (record TEXT, agent TEXT, occasion TEXT, at REAL, overridden INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS denials_occasion ON denials (occasion, agent)
"""


class Outcomes(NamedTuple):
    """What became of one record's denials. One is heeded unless the agent then did the same thing anyway."""

    heeded: int
    overridden: int


def enabled() -> bool:
    return os.environ.get("SIDEGRAPH_TELEMETRY", "").strip().lower() not in ("off", "0", "false", "no")


def database(index: Index) -> Database:
    return Database(os.path.join(index.workspace.local, "usage.db"), _SCHEMA)


def delivered(index: Index, via: str, ids: Iterable[str], characters: int) -> None:
    """Count one answer. `via` is a hook, such as `start`, `guard` or `trigger`, a tool or a command."""
    now, again = time.time(), "DO UPDATE SET times = times + 1"
    answer = f"INSERT INTO answers VALUES (?1, 1, ?2, ?3) ON CONFLICT (via) {again}, characters = characters + ?2"
    shown = f"INSERT INTO shown VALUES (?1, ?2, 1, ?3) ON CONFLICT (record, via) {again}, last = ?3"
    _write(index, {answer: [(via, characters, now)], shown: [(record, via, now) for record in ids]})


def denied(index: Index, agent: str, records: Mapping[str, str]) -> None:
    """Count one denial by triggers. `records` has the record for each occasion, such as a match in one file."""
    now = time.time()
    rows = [(record, agent, occasion, now) for occasion, record in records.items()]
    _write(index, {"INSERT INTO denials (record, agent, occasion, at) VALUES (?, ?, ?, ?)": rows})


def overridden(index: Index, agent: str, occasions: Iterable[str]) -> None:
    """Note that an agent has gone ahead on these occasions, which overrides its last denial on each."""
    last = "SELECT max(rowid) FROM denials WHERE occasion = ? AND agent = ?"
    _write(index, {f"UPDATE denials SET overridden = 1 WHERE rowid = ({last})": [(each, agent) for each in occasions]})


def outcomes(index: Index) -> dict[str, Outcomes]:
    """Return what became of the denials of each record that has made any."""
    calls = "SELECT record, max(overridden) AS ignored FROM denials GROUP BY record, agent, at"
    with contextlib.closing(database(index)) as db:
        rows = db.rows(f"SELECT record, sum(NOT ignored), sum(ignored) FROM ({calls}) GROUP BY record")
    return {record: Outcomes(*numbers) for record, *numbers in rows}


def _write(index: Index, statements: Mapping[str, Sequence[Row]]) -> None:
    """Run each statement for its rows, in one transaction, unless counting is switched off."""
    if enabled():
        with contextlib.closing(database(index)) as db:

            def work() -> None:
                for sql, rows in statements.items():
                    db.many(sql, rows)

            db.write(work)


def counts(index: Index) -> tuple[list[Row], dict[str, int]]:
    """Return the name, answers, characters and first time of each way of delivery, and each record's count."""
    with contextlib.closing(database(index)) as db:
        ways = db.rows("SELECT via, times, characters, first FROM answers ORDER BY times DESC, via")
        return ways, dict(db.rows("SELECT record, sum(times) FROM shown GROUP BY record"))
