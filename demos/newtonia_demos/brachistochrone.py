"""Three beads race between the same two points. The cycloid is the quickest way down."""

import math

from newtonia import (
    Collision,
    Color,
    Curve,
    Gravity,
    Integrator,
    Mass,
    Name,
    Polyline,
    Position,
    Render,
    Velocity,
    World,
)

TOPIC = "Motion and forces"


def build(radius: float = 1.0) -> World:
    """The cycloid is that of a circle of this radius."""
    width, drop = math.pi * radius, 2 * radius
    render = Render(
        "The brachistochrone",
        "The straight path is the shortest, but the cycloid gains speed early and arrives first.",
        speed=0.25,
    )
    world = World(Gravity(field=(0, -9.81)), Collision(0), Integrator(), render)
    tracks = {
        "line": Curve([(0, 0), (width, -drop)]),
        "parabola": Curve.graph(lambda x: drop * ((1 - x / width) ** 2 - 1), 0, width),
        "cycloid": Curve.path(
            lambda t: (radius * (t - math.sin(t)), radius * (math.cos(t) - 1)), 0, math.pi
        ),
    }
    finish = Polyline(
        [(width, -drop), (width + radius / 2, -drop), (width + radius / 2, -0.8 * drop)]
    )
    for lane, ((name, track), color) in enumerate(
        zip(tracks.items(), ("sky", "green", "orange"), strict=True)
    ):
        # Tracks extend along z, so lanes must lie apart in the plane.
        start = Position(0, -1.15 * drop * lane)
        world.spawn(track, start, Color(color))
        world.spawn(finish, start, Color(color))
        world.spawn(Name(name), start, Velocity(0, 0), Mass(1), Color(color))
    gone = {name: lambda name=name: min(width, world[name][Position].x) for name in tracks}
    render.plot("Distance across (m)", gone)
    render.readout("Cycloid's time, π √(r/g)", lambda: math.pi * math.sqrt(radius / 9.81))
    return world
