"""The official MCP client, from synchronous tests."""

import contextlib
import os

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from sidegraph.mcp.server import build
from tests.support import BIN


class Connection:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def call(self, tool, error=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        text = "".join(block.text for block in result.content)
        assert bool(result.is_error) == error, text
        return text

    def tools(self):
        return self._portal.call(self._client.list_tools)

    def resource(self, uri):
        return self._portal.call(self._client.read_resource, uri).contents[0].text


@contextlib.contextmanager
def connect(repo, *options, process=False, **client_options):
    """With `process`, to the real `sidegraph mcp` over stdio. Else to the same server in this process."""
    if process:
        command = str(BIN / "sidegraph")
        server = StdioServerParameters(command=command, args=["mcp", *options], cwd=repo.path, env=dict(os.environ))
    else:
        server = build(read_only="--read-only" in options)
    with (
        contextlib.chdir(repo.path),
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **client_options)) as client,
    ):
        yield Connection(portal, client)
