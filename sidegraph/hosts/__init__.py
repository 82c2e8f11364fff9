"""The `sidegraph-hook` program. It starts on every tool call of an agent, so it imports little."""
