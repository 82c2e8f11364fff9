"""What a test does when a program that it drives is missing, or the system lacks something."""

import os
import shutil

import pytest

from tests.support import ON_WINDOWS

needs_links = pytest.mark.skipif(ON_WINDOWS, reason="Wine makes no symbolic links, and Windows asks for a privilege.")
needs_sh = pytest.mark.skipif(not shutil.which("sh"), reason="There is no `sh`, which git's own scripts also need.")


def missing(reason):
    """Skip the test. In CI, which installs every such program, fail it instead."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
