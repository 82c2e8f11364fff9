"""The folders that ship with the code: `schemas`, `hooks` and `plugin`."""

from pathlib import Path


def shipped(name: str) -> Path:
    """They lie inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "shipped" / name
    return inside if inside.is_dir() else package.parent / name
