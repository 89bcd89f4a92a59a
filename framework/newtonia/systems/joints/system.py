"""The system that holds rods, ropes and pivots."""

from typing import ClassVar

from newtonia.core.system import Stage, System, settings


@settings
class Joints(System):
    """Makes every `Rod`, `Rope` and `Pivot` hold."""

    _stage: ClassVar[Stage] = Stage.JOINTS
    _single: ClassVar[bool] = True
