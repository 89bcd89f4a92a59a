"""Unit systems. They label output and give G; the physics works in any consistent units."""

import attrs

from newtonia.core.checks import checked, positive


@attrs.frozen
class Units:
    length: float = checked(positive, 1.0)
    mass: float = checked(positive, 1.0)
    time: float = checked(positive, 1.0)


SI = Units()
