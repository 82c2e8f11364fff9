"""Git-native memory of why code is the way it is."""

from sidegraph.errors import SidegraphError

TYPE_CHECKING = False  # The host hook imports this package, and has no time for more than it needs.
if TYPE_CHECKING:
    from sidegraph.project import Project

__all__ = ["Project", "SidegraphError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    if name == "Project":
        from sidegraph.project import Project

        return Project
    raise AttributeError(name)
