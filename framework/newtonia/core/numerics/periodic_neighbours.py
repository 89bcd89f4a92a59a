"""The neighbour search in a periodic cell.

Each sphere near a low face of the cell gets an image beyond the high one, and so on for the edges
and corners. A pair that meets across faces is then found with each face crossed by just one of
them.
"""

from newtonia.core.jit import Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.images import Cell, laps
from newtonia.core.numerics.neighbours import Neighbours, find_pairs
from newtonia.core.numerics.vectors import put, row


class Images(Record):
    centre: Vectors = Record.blank()
    radius: Floats = Record.blank()
    original: Ints = Record.blank()
    faces: Ints = Record.blank()  # a bit for each axis along which it has been moved
    count: int = 0


@kernel
def find_periodic_pairs(
    near: Neighbours, images: Images, cell: Cell, centres: Vectors, radii: Floats
) -> None:
    """As `find_pairs`. Spheres that are wider than half the cell may be paired more than once."""
    list_images(images, cell, centres, radii)
    find_pairs(near, images.centre, images.radius[: images.count])
    if 0 < near.most < near.count:
        return
    count = 0
    for k in range(near.count):
        a = near.pairs[k, 0]
        b = near.pairs[k, 1]
        i = images.original[a]
        j = images.original[b]
        if i != j and not images.faces[a] & images.faces[b]:
            near.pairs[count, 0] = min(i, j)
            near.pairs[count, 1] = max(i, j)
            count += 1
    near.count = count


@kernel(inline=True)
def list_images(images: Images, cell: Cell, centres: Vectors, radii: Floats) -> None:
    """The cell is taken to lie round the origin."""
    largest = 0.0
    for radius in radii:
        largest = max(largest, radius)
    images.count = 0
    for i, radius in enumerate(radii):
        inside = row(centres, i) - laps(cell, row(centres, i))
        reach = radius + largest
        near_faces = is_near_face(inside.x, cell.length_x, reach)
        near_faces += 2 * is_near_face(inside.y, cell.length_y, reach)
        near_faces += 4 * is_near_face(inside.z, cell.length_z, reach)
        for faces in range(8 if near_faces else 1):
            if faces & near_faces == faces:
                add_image(images, i, inside + shift_across(cell, faces), radius, faces)


@kernel(inline=True)
def is_near_face(coordinate: float, length: float, reach: float) -> int:
    return int(length > 0.0 and coordinate + length / 2 <= reach)


@kernel(inline=True)
def shift_across(cell: Cell, faces: int) -> Vec:
    x = cell.length_x if faces & 1 else 0.0
    y = cell.length_y if faces & 2 else 0.0
    z = cell.length_z if faces & 4 else 0.0
    return Vec(x, y, z)


@kernel(inline=True)
def add_image(images: Images, original: int, centre: Vec, radius: float, faces: int) -> None:
    k = images.count
    images.count += 1
    reserve(images, "centre", k + 1)
    reserve(images, "radius", k + 1)
    reserve(images, "original", k + 1)
    reserve(images, "faces", k + 1)
    put(images.centre, k, centre)
    images.radius[k] = radius
    images.original[k] = original
    images.faces[k] = faces
