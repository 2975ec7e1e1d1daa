"""Names resolved across a workspace's files, which are read only when asked for."""

from bigolens.workspace.disk import Disk
from bigolens.workspace.linker import Workspace

__all__ = ["Disk", "Workspace"]
