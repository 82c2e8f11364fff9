"""The entry point. A command's module is imported only when it is used."""

import atexit
import gc
import io
import json
import re
import sys
from importlib import import_module
from typing import Any

import click

from sidegraph import __version__
from sidegraph.errors import SidegraphError
from sidegraph.model.text import printable

_SECTIONS = {
    "Every day": "init why add ratify check doctor ui",
    "Reading": "search list show log blame",
    "Changing records": "edit retire confirm anchor undo promote lock unlock freeze purge",
    "Exploring": "suggest replay stats domains map graph findings",
    "Setting up and upkeep": "demo import export model mcp completion sync verify trailers",
}
_NAMES = " ".join(_SECTIONS.values()).split()


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        """Run with the arguments as they were typed. On Windows click would put the environment's values into them."""
        return super().main(*args, windows_expand_args=False, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"sidegraph.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _NAMES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(args[0], _NAMES, 1))
            ctx.fail(f"No such command {args[0]!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))
        for title, names in _SECTIONS.items():
            found = [(name, command) for name in names.split() if (command := self.get_command(ctx, name))]
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), command.get_short_help_str(200)) for name, command in found])

    def invoke(self, ctx: click.Context) -> Any:
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        as_json = "--json" in ctx.args
        try:
            if garbled := [word for word in ctx.args if re.search("[\ud800-\udfff]", word)]:
                raise SidegraphError(f"The argument {garbled[0][:80]!r} is not UTF-8. Check your terminal's encoding.")
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (SidegraphError, OSError, click.UsageError) as error:
            message = error.format_message() if isinstance(error, click.UsageError) else str(error)
            if as_json:
                click.echo(json.dumps({"error": message, "records": [], "omitted": 0, "problems": [message]}))
            if isinstance(error, click.UsageError):
                raise
            raise click.ClickException(printable(message)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="sidegraph")
def main() -> None:
    """Keep the reasons behind your code in git, tied to that code, and hand them to coding agents.

    Start with `sidegraph demo` to see it work, or `sidegraph init` in your repository.
    """
