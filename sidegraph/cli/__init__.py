"""The `sidegraph` command."""
