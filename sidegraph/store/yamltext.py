"""YAML that people type. Every scalar but true, false and null stays text, so `title: No` and `1.10` survive."""

import re
from typing import Any

import yaml

from sidegraph.errors import SidegraphError

MAX_BYTES = 4 << 20
_MAX_DEPTH = 32


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if event.anchor or getattr(event, "tag", None):  # YAML would drop the first word of `&mut self`.
            raise yaml.MarkedYAMLError(problem="quote text that starts with *, & or !", problem_mark=event.start_mark)
        end = event.end_mark
        if getattr(event, "style", "") is None and re.match(" #[0-9]", end.buffer[end.pointer : end.pointer + 3]):
            raise yaml.MarkedYAMLError(problem="quote text that holds #, which starts a comment", problem_mark=end)
        return super().compose_node(parent, index)

    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        if self.flow_level > _MAX_DEPTH:  # The scanner slows with each open bracket.
            raise RecursionError
        super().fetch_flow_collection_start(TokenClass)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in names:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            names.add(key.value)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("(?i)^(true|false)$"), "tTfF")
_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(~|null|)$"), ["~", "n", ""])


def documents(content: bytes, name: str) -> list[Any]:
    if len(content) > MAX_BYTES:
        raise SidegraphError(f"{name} is over the limit of {MAX_BYTES >> 20} MiB for YAML. Split it.")
    try:
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SidegraphError(f"{name}, line {line}, is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise SidegraphError(f"{name} is not UTF-8 text, or holds a control character. Save it as UTF-8.") from None
    except (RecursionError, ValueError, OverflowError):
        raise SidegraphError(f"{name} is nested too deeply, or has an escape that names no character.") from None


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)
