"""The entry point. A command's module is imported only when it is used."""

import io
import json
import keyword
import os
import sys
from importlib import import_module
from typing import Any

import click

from sidegraph import __version__
from sidegraph.cli import commands
from sidegraph.errors import SidegraphError
from sidegraph.model.text import printable


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])
        return sorted(name[:-3].rstrip("_") for name in files if name.endswith(".py") and not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name}{'_' * keyword.iskeyword(cmd_name)}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (SidegraphError, OSError) as error:
            if as_json:
                click.echo(json.dumps({"error": str(error), "records": [], "omitted": 0, "problems": [str(error)]}))
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="sidegraph")
def main() -> None:
    """Keep the reasons behind your code in git, tied to that code, and hand them to coding agents.

    Start with `sidegraph demo` to see it work, or `sidegraph init` in your repository.
    """
