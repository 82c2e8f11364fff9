"""The local page for review and exploration."""
