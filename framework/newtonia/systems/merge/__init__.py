"""The `Merge` system: balls that touch become one."""

from newtonia.systems.merge.system import Merge

__all__ = ["Merge"]
