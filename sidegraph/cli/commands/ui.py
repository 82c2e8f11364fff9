import contextlib
from pathlib import Path

import click

from sidegraph.cli.common import Command, report, requested
from sidegraph.index.reader import Index
from sidegraph.model.text import count, inline


@click.command("ui", cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1. Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--export",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write one read-only page that needs no server, without private notes.",
)
@click.option("--with-code", is_flag=True, help="Put excerpts and diffs of the anchored code into the export.")
def command(port: int, no_browser: bool, file: Path | None, with_code: bool) -> None:
    """Review drafts and explore the records in a browser."""
    if with_code and not file:
        raise click.UsageError("--with-code goes with --export.")
    with requested() as request:
        if file:
            _export(request.index, file, with_code)
            return
        root, by = request.index.workspace.root, request.by
    from sidegraph.web.server import Server

    with Server(root, by, port) as server, contextlib.suppress(KeyboardInterrupt):
        mode = " It is read-only, since no person's terminal started it." if server.read_only else ""
        text = f"The page is at {server.url}\nCtrl-C stops it.{mode}"
        report({"url": server.url, "read_only": server.read_only}, text)
        if by["kind"] == "person" and not no_browser:
            _open_browser(server.ticket())
        server.serve_forever()


def _export(index: Index, file: Path, with_code: bool) -> None:
    from sidegraph.web.export import export_page

    records = export_page(index, str(file), with_code=with_code)
    held = (
        "excerpts of their code and no private note" if with_code else "no private note and no code (see --with-code)"
    )
    text = f"Wrote {inline(str(file))}: {count(records, 'record')}, with {held}."
    report({"file": str(file), "exported": records}, text)


def _open_browser(url: str) -> None:
    """Open it in a thread, since some browsers' commands return only when their window is closed."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
