"""A graph of files that are held in memory."""

import hashlib

from sidegraph.cache import Cache
from sidegraph.index.graph import Graph


class Files:
    """Stands for a `Tree`."""

    def __init__(self, texts):
        self._contents = {path: text.encode() for path, text in texts.items()}
        self.files = {path: hashlib.sha1(content).hexdigest() for path, content in self._contents.items()}
        self.digest = str(sorted(self.files.items()))

    def read(self, path):
        return self._contents[path]

    def read_all(self, paths):
        return ((path, self.read(path)) for path in paths)


def build(folder, texts):
    graph = Graph(str(folder))
    graph.update(Files(texts), Cache(str(folder)))
    return graph
