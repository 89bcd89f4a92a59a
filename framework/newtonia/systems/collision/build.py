"""Wiring the narrow phase together. Each part compiles when a scene first needs it."""

import numpy as np

from newtonia.core.jit import bind_lazily, reserve
from newtonia.core.plan.state import State
from newtonia.systems.collision import (
    bends,
    capsules,
    curved,
    cylinders,
    pairs_of_pieces,
    polyhedra,
    shapes_on_bends,
)
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.hulls import Hull
from newtonia.systems.collision.manifold import Points
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.overhang import overhang
from newtonia.systems.collision.riding import Riders


def build_narrow_phase(colliders: Colliders, riders: Riders, state: State) -> NarrowPhase:
    points = Points(colliders=colliders)
    narrow = NarrowPhase(colliders=colliders, points=points, riders=riders)
    if not len(colliders.pieces.table):
        return narrow
    reserve(points, "found", 1)
    points.trace = bind_lazily(curved.follow, points, state)
    narrow.hull_a = Hull(pieces=colliders.pieces)
    narrow.hull_b = Hull(pieces=colliders.pieces)
    search = cylinders.Search(narrow=narrow, vectors=np.zeros((2, 3)))
    narrow.pieces = bind_lazily(pairs_of_pieces.add_points, narrow, state)
    narrow.polyhedra = bind_lazily(polyhedra.add_points, polyhedra.Polyhedra(narrow=narrow), state)
    narrow.cylinders = bind_lazily(cylinders.add_points, search, state)
    narrow.spheres_on_bends = bind_lazily(bends.add_sphere, narrow, state)
    narrow.shapes_on_bends = bind_lazily(shapes_on_bends.add_points, search, state)
    narrow.capsules = bind_lazily(capsules.add_points, narrow, state)
    narrow.capsules_on_bends = bind_lazily(capsules.add_on_bend, narrow, state)
    narrow.overhang = bind_lazily(overhang, points, state)
    return narrow
