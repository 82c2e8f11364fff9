"""YAML that people type. Every scalar but true, false and null stays text, so `title: No` and `1.10` survive."""

import re
from typing import Any, ClassVar

import yaml

from sidegraph.errors import SidegraphError


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # type: ignore[no-untyped-call]
            raise yaml.MarkedYAMLError(problem="quote text that starts with *", problem_mark=self.get_mark())
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in names[:at]:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("(?i)^(true|false)$"), "tTfF")
_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(~|null|)$"), ["~", "n", ""])


def documents(content: bytes, name: str) -> list[Any]:
    try:
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SidegraphError(f"{name}, line {line}, is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise SidegraphError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise SidegraphError(f"{name} is nested too deeply, or has a tag that does not fit its value.") from None


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)
