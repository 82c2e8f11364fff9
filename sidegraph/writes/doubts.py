"""Refusing to store what may be a secret, until its writer rewords it or a person says to keep it."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from weakref import WeakKeyDictionary

from sidegraph.errors import Doubtful
from sidegraph.index.reader import Index
from sidegraph.model.fields import TEXT_FIELDS
from sidegraph.model.records import Actor
from sidegraph.model.terms import Scope
from sidegraph.model.text import inline
from sidegraph.store.redact import screen
from sidegraph.store.secrets import known

Fields = Mapping[str, object]

_NAMED = 5  # Places in one refusal.
_VERBATIM = ("when", "rule")
_known: WeakKeyDictionary[Index, dict[str, str]] = WeakKeyDictionary()  # They are read once for each request.


def refuse_doubtful(index: Index, by: Actor, fields: Fields, scope: Scope, copied: Sequence[Fields] = ()) -> None:
    """Raise `Doubtful` if a record or an event holds a possible secret that is new to `scope` and not `copied`."""
    if by.get("keeps_doubtful"):
        return
    places = list(islice(_places_of_known(index, fields, scope, copied), _NAMED))
    if places := places or list(islice(_places(index, fields, scope, copied), _NAMED)):
        raise Doubtful(
            f"Not stored, because this may be a secret: {'; '.join(places)}. Reword it, or write a placeholder such "
            "as <password>. If it is harmless, a person can keep it with `--keep-doubtful`."
        )


def _places_of_known(index: Index, fields: Fields, scope: Scope, copied: Sequence[Fields]) -> Iterator[str]:
    """Say where a secret of this machine stands that is new to the repository, and that no scan would remove."""
    for field, text in _all_texts(fields):
        if index not in _known:
            _known[index] = known.known_secrets(index.tree, os.environ)
        for value, home in _known[index].items():
            start = known.position(value, text)
            if start < 0 or (field not in _VERBATIM and value not in screen(text).text):
                continue
            earlier = [*copied, *_stored_with(index, value, scope)]
            is_stored = any(known.position(value, old) >= 0 for source in earlier for _, old in _all_texts(source))
            if not (is_stored or known.is_committed(index.tree, value)):
                yield _place(field, text, start, f"the value of {inline(home, 200)}")


def _places(index: Index, fields: Fields, scope: Scope, copied: Sequence[Fields]) -> Iterator[str]:
    """Say where each new value first stands, without repeating it, since a refusal may be logged."""
    seen = {value for source in copied for value in _values(source)}
    for field, text in _texts(fields):
        for value, start in _doubts(text).items():
            if value not in seen and not _is_stored(index, value, scope):
                yield _place(field, text, start, f"{len(value)} characters that start with {inline(value[:2])!r}")
            seen.add(value)


def _place(field: str, text: str, start: int, looks: str) -> str:
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    return f"in the {field}, line {line}, column {column} ({looks})"


def _is_stored(index: Index, value: str, scope: Scope) -> bool:
    """Tell whether it is stored as a doubtful value. The same word in a harmless sentence does not count."""
    return any(value in _values(body) for body in _stored_with(index, value, scope))


def _stored_with(index: Index, value: str, scope: Scope) -> Iterator[Fields]:
    return (file.record() for file in index.entries.with_text([value]) if file.scope in ("project", scope))


def _values(fields: Fields) -> set[str]:
    return {value for _, text in _texts(fields) for value in _doubts(text)}


def _texts(fields: Fields) -> Iterator[tuple[str, str]]:
    """Yield the words by their field. An imported document comes first, since its lines are those of the file."""
    named = [(name, fields.get(name)) for name in ("document", *TEXT_FIELDS, "reason")]
    if isinstance(tags := fields.get("tags"), list):
        named += [("tag", tag) for tag in tags]
    if isinstance(origin := fields.get("origin"), dict):
        named.append(("status", origin.get("stated")))
    return ((name, text) for name, text in named if text and isinstance(text, str))


def _all_texts(fields: Fields) -> list[tuple[str, str]]:
    verbatim = ((name, json.dumps(fields[name], ensure_ascii=False)) for name in _VERBATIM if fields.get(name))
    return [*_texts(fields), *verbatim]


@lru_cache(maxsize=64)
def _doubts(text: str) -> dict[str, int]:
    """Return each doubtful value with its first position."""
    text = text.encode(errors="replace").decode()
    found: dict[str, int] = {}
    for start, end in screen(text).doubts:
        found.setdefault(text[start:end], start)
    return found
