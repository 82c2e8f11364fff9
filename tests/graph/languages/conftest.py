from textwrap import dedent

import pytest

from sidegraph.cache import Cache
from sidegraph.index.graph import Graph
from tests.graph.memory import Files


class Built:
    """A graph that is brought up to date each time that files are written. None deletes one."""

    def __init__(self, folder):
        self.texts, self.graph, self.cache = {}, Graph(folder), Cache(folder)

    def write(self, files):
        self.texts = {
            path: dedent(text).lstrip("\n") for path, text in (self.texts | files).items() if text is not None
        }
        self.graph.update(Files(self.texts), self.cache)

    def links(self, path):
        return {f"{edge.kind} {edge.to or edge.module}".strip() for edge in self.graph.imports(path)}

    def calls(self, path):
        return {f"{edge.kind} {edge.to}::{edge.callee.name}" for edge in self.graph.callees(path).edges}


@pytest.fixture
def built(tmp_path):
    built = Built(str(tmp_path))
    yield built
    built.graph.close()
