import click
from click.shell_completion import get_completion_class

from sidegraph.cli.common import Command, report


@click.command("completion", cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the shell completion script.

    Load it from your shell's start-up file: eval "$(sidegraph completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion
    script = completion(ctx.find_root().command, {}, "sidegraph", "_SIDEGRAPH_COMPLETE").source()
    report({"script": script}, script)
