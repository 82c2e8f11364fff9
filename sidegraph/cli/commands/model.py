import click

from sidegraph.cli.common import Group, report
from sidegraph.meaning import installation
from sidegraph.model.text import inline


@click.group("model", cls=Group)
def command() -> None:
    """Install or remove the sentence model that lets a search go by meaning."""


@command.command()
@click.argument("source", metavar="[NAME or FOLDER]", default=installation.DEFAULT)
def install(source: str) -> None:
    """Download a model from Hugging Face, or copy one from a folder, for all your repositories.

    It needs the extra `sidegraph[meaning]`, and a sentence model in the ONNX format with its tokenizer.json.
    """
    installation.install(source)
    folder = str(installation.folder())
    text = f"Installed {inline(source, 200)} in {folder}. A repository's first search reads its records, once."
    report({"model": source, "folder": folder}, text)


@command.command()
def remove() -> None:
    """Delete the model, and search by words alone."""
    removed = installation.remove()
    report({"removed": removed}, "Removed the model." if removed else "No model is installed.")
