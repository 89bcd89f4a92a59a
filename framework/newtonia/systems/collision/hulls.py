"""A prism or a polyhedron as it stands in the world: its vertices, face normals and edges."""

import math
from typing import Any

from newtonia.core.jit import Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.pieces import POLYHEDRON, Piece, Pieces, is_line


class Hull(Record):
    pieces: Pieces = Record.blank()
    body: int = 0
    piece: int = 0
    vertices: int = 0
    faces: int = 0
    edges: int = 0
    first_face: int = 0
    first_edge: int = 0
    # In the world's frame, and then in the body's.
    vertex: Vectors = Record.blank()
    normal: Vectors = Record.blank()
    direction: Vectors = Record.blank()  # of each edge, which holds even if it has no length
    own_vertex: Vectors = Record.blank()
    own_normal: Vectors = Record.blank()
    own_direction: Vectors = Record.blank()
    # As seen along some direction: each normal's part along that, and the edges of the outline.
    facing: Floats = Record.blank()
    silhouette: Ints = Record.blank()


@kernel
def load_hull(
    hull: Hull, state: State, body: int, k: int, near: Vec, reach: float, skin: float
) -> None:
    """An endless prism is cut off at this reach from a place. A thin one is given this skin."""
    pieces = hull.pieces
    q = state.orientation
    piece = pieces.table[k]
    hull.body = body
    hull.piece = k
    mesh = pieces.meshes[piece.mesh]
    hull.faces = mesh.faces
    hull.first_face = mesh.first_face
    hull.edges = mesh.edges
    hull.first_edge = mesh.first_edge
    hull.vertices = 2 + mesh.edges - mesh.faces  # Euler
    make_room(hull)
    if piece.kind == POLYHEDRON:
        describe_polyhedron(hull, piece)
    elif piece.half_depth == math.inf:
        middle = to_body(q, body, near - row(state.position, body)).z if reach else 0.0
        describe_prism(hull, piece, middle - reach, middle + reach, skin)
    else:
        describe_prism(hull, piece, -max(piece.half_depth, skin), max(piece.half_depth, skin), skin)
    x = to_world(q, body, Vec(1.0, 0.0, 0.0))
    y = to_world(q, body, Vec(0.0, 1.0, 0.0))
    axes = (x, y, to_world(q, body, Vec(0.0, 0.0, 1.0)))
    zero = Vec(0.0, 0.0, 0.0)
    turn_all(hull.vertex, hull.own_vertex, hull.vertices, axes, row(state.position, body))
    turn_all(hull.normal, hull.own_normal, hull.faces, axes, zero)
    turn_all(hull.direction, hull.own_direction, hull.edges, axes, zero)


@kernel(inline=True)
def make_room(hull: Hull) -> None:
    if len(hull.direction) < hull.edges:  # which outnumber both vertices and faces
        reserve(hull, "vertex", 2 * hull.edges)
        reserve(hull, "normal", 2 * hull.edges)
        reserve(hull, "own_vertex", 2 * hull.edges)
        reserve(hull, "own_normal", 2 * hull.edges)
        reserve(hull, "own_direction", 2 * hull.edges)
        reserve(hull, "facing", 2 * hull.edges)
        reserve(hull, "silhouette", 2 * hull.edges)
        reserve(hull, "direction", hull.edges)


@kernel(inline=True)
def turn_all(
    world: Vectors, own: Vectors, count: int, axes: tuple[Vec, Vec, Vec], shift: Vec
) -> None:
    for k in range(count):
        put(world, k, own[k, 0] * axes[0] + own[k, 1] * axes[1] + own[k, 2] * axes[2] + shift)


@kernel(inline=True)
def describe_polyhedron(hull: Hull, piece: Piece) -> None:
    for k in range(hull.vertices):
        put(hull.own_vertex, k, row(hull.pieces.corner, piece.start + k))
    for k in range(hull.faces):
        put(hull.own_normal, k, as_vec(face_of(hull, k).normal))
    for k in range(hull.edges):
        along = row(hull.own_vertex, edge_of(hull, k).head) - row(
            hull.own_vertex, edge_of(hull, k).tail
        )
        put(hull.own_direction, k, along / norm(along))


@kernel(inline=True)
def describe_prism(hull: Hull, piece: Piece, back: float, front: float, skin: float) -> None:
    pieces = hull.pieces
    count = hull.faces - 2
    for k in range(count):
        if is_line(piece):  # its long sides are 0 and 2
            own = piece.start + k // 2
            face = row(pieces.face, own)
            corner = row(pieces.corner, piece.start + (k + 1) // 2 % 2) + skin * face
            normal = Vec(-face.y, face.x, 0.0) if k % 2 else face
        else:
            corner = row(pieces.corner, piece.start + k)
            normal = row(pieces.face, piece.start + k)
        put(hull.own_vertex, k, Vec(corner.x, corner.y, back))
        put(hull.own_vertex, count + k, Vec(corner.x, corner.y, front))
        put(hull.own_normal, k, normal)
    put(hull.own_normal, count, Vec(0.0, 0.0, 1.0))
    put(hull.own_normal, count + 1, Vec(0.0, 0.0, -1.0))
    for k in range(hull.edges):
        edge = edge_of(hull, k)
        along = cross(row(hull.own_normal, edge.left), row(hull.own_normal, edge.right))
        put(hull.own_direction, k, Vec(0.0, 0.0, 1.0) if edge.head - edge.tail == count else along)


@kernel(inline=True)
def face_of(hull: Hull, k: int) -> Any:
    return hull.pieces.faces[hull.first_face + k]


@kernel(inline=True)
def edge_of(hull: Hull, k: int) -> Any:
    return hull.pieces.edges[hull.first_edge + k]


@kernel(inline=True)
def first_vertex(hull: Hull, face: int) -> int:
    return int(hull.pieces.sides[face_of(hull, face).start].vertex)


@kernel(inline=True)
def lowest_along(hull: Hull, n: Vec) -> float:
    lowest = math.inf
    vertex = hull.vertex
    for k in range(hull.vertices):
        lowest = min(lowest, dot(n, row(vertex, k)))
    return lowest


@kernel
def facing_face(hull: Hull, n: Vec) -> int:
    """The face whose normal is nearest to n."""
    best = 0
    for k in range(1, hull.faces):
        if dot(n, row(hull.normal, k)) > dot(n, row(hull.normal, best)):
            best = k
    return best


@kernel
def beside_face(hull: Hull, k: int, p: Vec) -> float:
    """How far the foot of a point lies outside a face."""
    face = face_of(hull, k)
    most = -math.inf
    for side in hull.pieces.sides[face.start : face.stop]:
        outward = cross(side.sign * row(hull.direction, side.edge), row(hull.normal, k))
        most = max(most, dot(outward, p - row(hull.vertex, side.vertex)))
    return most


@kernel
def beside_edge(hull: Hull, k: int, p: Vec) -> float:
    """How far the foot of a point lies past the ends of an edge."""
    edge = edge_of(hull, k)
    along = row(hull.direction, k)
    return max(
        dot(row(hull.vertex, edge.tail) - p, along), dot(p - row(hull.vertex, edge.head), along)
    )
