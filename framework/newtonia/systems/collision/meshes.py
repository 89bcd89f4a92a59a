"""Tables of how the faces and edges of prisms and polyhedra join. Equal solids share one mesh."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from newtonia.core.jit import Table
from newtonia.core.numerics.convex_hull import Loops
from newtonia.systems.collision.pieces import EDGE, FACE, MESH, SIDE, Pieces


def prism_faces(count: int) -> Loops:
    """The sides, top and bottom. Corner k gives the vertices k below and count + k above."""
    sides = [(k, (k + 1) % count, count + (k + 1) % count, count + k) for k in range(count)]
    return (*sides, tuple(range(count, 2 * count)), tuple(reversed(range(count))))


class Meshes:
    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.meshes: list[Any] = []
        self.faces: list[Any] = []
        self.sides: list[Any] = []
        self.edges: list[Any] = []

    def of_prism(self, corners: int) -> int:
        """A line counts as a rectangle with no width."""
        count = 4 if corners == 2 else corners
        return self.number(count, prism_faces(count), np.zeros((count + 2, 3)))

    def number(self, key: Hashable, loops: Loops, normals: Table) -> int:
        if key not in self.numbers:
            self.numbers[key] = len(self.meshes)
            self.add(loops, normals)
        return self.numbers[key]

    def add(self, loops: Loops, normals: Table) -> None:
        pairs = [list(zip(loop, loop[1:] + loop[:1], strict=True)) for loop in loops]
        face_of = {pair: face for face, sides in enumerate(pairs) for pair in sides}
        edge_of = {pair: k for k, pair in enumerate(p for p in face_of if p[0] < p[1])}
        self.meshes.append((len(self.faces), len(loops), len(self.edges), len(edge_of)))
        self.edges += [(a, b, face_of[a, b], face_of[b, a]) for a, b in edge_of]
        for sides, normal in zip(pairs, normals, strict=True):
            self.faces.append((len(self.sides), len(self.sides) + len(sides), normal))
            self.sides += [
                (a, edge_of[min(a, b), max(a, b)], 1.0 if a < b else -1.0) for a, b in sides
            ]

    def store_in(self, pieces: Pieces) -> None:
        pieces.meshes = np.array(self.meshes, MESH.dtype)
        pieces.faces = np.array(self.faces, FACE.dtype)
        pieces.sides = np.array(self.sides, SIDE.dtype)
        pieces.edges = np.array(self.edges, EDGE.dtype)
