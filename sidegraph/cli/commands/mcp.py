import click


@click.command("mcp")
@click.option("--read-only", is_flag=True, help="Do not offer the tools that write.")
def command(read_only: bool) -> None:
    """Serve the memory to an agent over MCP, on stdin and stdout."""
    from sidegraph.mcp.server import serve

    serve(read_only=read_only)
