"""`Link`: the base of a user's link, on which a `LinkForce` or a `LinkConstraint` acts."""

from newtonia.components import links
from newtonia.components.frames import CENTRE, End, Point
from newtonia.core.base.checks import checked, vector
from newtonia.core.ecs.component import component_base

END_FIELDS = ("a", "b", "at_a", "at_b")


@component_base
class Link(links.Link):
    """Derive a @component from it, to join two bodies, or a body and a fixed point.

    It is made as `Cubic(a, b, ...)` with its own fields. `at_a` and `at_b` are as for a `Spring`.
    """

    a: End = checked(links.body_or_point)
    b: End = checked(links.body_or_point)
    at_a: Point = checked(vector, default=CENTRE, kw_only=True)
    at_b: Point = checked(vector, default=CENTRE, kw_only=True)

    def __init_subclass__(cls) -> None:
        links.LINKS.append(cls)
