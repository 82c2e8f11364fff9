"""Read manifests in JSON, TOML and YAML, whose values may have any shape."""

from sidegraph.graph.repository import Repository

Table = dict[str, object]
DAMAGED: Table = {}
"""Stands, by its identity, for a manifest that cannot be read."""


def read(repository: Repository, path: str) -> Table:
    """Return a manifest's content, which is empty if there is no such file."""
    return repository.memo(_parse, path)


def table(value: object, *keys: str) -> Table:
    """Return the table under these keys, or an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def string(value: object, key: str) -> str:
    return found if isinstance(found := table(value).get(key), str) else ""


def tables(value: object) -> list[Table]:
    return list(map(table, value)) if isinstance(value, list) else []


def strings_in(value: object) -> list[str]:
    """Return every string in a manifest's nested lists and tables, in order."""
    found, waiting, seen = [], [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, list | dict) and id(value) not in seen:  # YAML can hold itself.
            seen.add(id(value))
            waiting += reversed(value.values() if isinstance(value, dict) else value)
    return found


def _parse(repository: Repository, path: str) -> Table:
    if not (text := repository.text(path)):
        return {}
    try:
        content = _loaded(path, text)
    except (ValueError, RecursionError):
        return DAMAGED
    return DAMAGED if content and not isinstance(content, dict) else table(content)


def _loaded(path: str, text: str) -> object:
    """Return a manifest's value, or raise `ValueError`. JSON may hold comments, as a `tsconfig` does."""
    if path.endswith((".toml", ".cargo/config")):
        import tomllib

        return tomllib.loads(text)
    if not path.endswith(".yaml"):
        from sidegraph.model import jsonc

        return jsonc.loads(text)
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError from error
