"""Failures that a user can act on. Each message names the cause and, where there is one, the fix."""


class SidegraphError(Exception):
    """Refused or impossible: the command line prints the message and exits 1."""


class NotFound(SidegraphError):
    """An id or a target names nothing."""


class GitError(SidegraphError):
    """Git failed."""
