"""Solids hide each other pixel by pixel, in pictures and in the window."""

import math

import numpy as np
import pytest

from newtonia import (
    Box,
    Color,
    Curve,
    Cylinder,
    Orientation,
    Polygon,
    Polyhedron,
    Polyline,
    Position,
    Radius,
    Render,
    World,
)
from newtonia.view.paint.raster import paint
from newtonia.view.view import View

SIZE = 1280, 720


def table_and_things():
    """The table's centre is nearer than what stands at its back, so sorting would hide those."""
    world = World(Render(camera="3d", region=(-5, 5, -1, 2, -5, 5), grid=False))
    world.spawn(Box(10, 0.5, 10), Position(0, -0.25, 0), Color("#00ff00"))
    shapes = (
        Box(1, 1, 1),
        Radius(0.5),
        Cylinder(0.5, 1),
        Polyhedron(np.vstack([np.eye(3), -np.eye(3)]) / 2),
    )
    for k, shape in enumerate(shapes):
        world.spawn(shape, Position(2 * k - 3, 0.5, -4), Color("#ff0000"))
    world.spawn(Radius(0.5), Position(0, -1, 2), Color("#0000ff"))
    world.spawn(Polyline([(2, -2, 1), (2, 2, 1)]), Color("#0000ff"))
    return world


def strongest(pixels, camera, place):
    x, y, _ = camera.project(np.array(place, float))
    return "rgb"[pixels[round(y), round(x), :3].argmax()]


def check_table(pixels, camera):
    assert [strongest(pixels, camera, (2 * k - 3.1, 0.35, -4)) for k in range(4)] == ["r"] * 4
    assert strongest(pixels, camera, (0, -1, 2)) == "g"
    assert [strongest(pixels, camera, (2, y, 1)) for y in (-0.7, 0.7)] == ["g", "b"]


def test_a_picture_shows_what_stands_on_a_table_and_hides_what_is_under_it():
    view = View(table_and_things())
    check_table(np.asarray(paint(view.sheet(SIZE), SIZE)), view.camera)


@pytest.mark.window
def test_the_window_does_so_too(desk):
    desk.open(table_and_things())
    picture = np.asarray(paint(desk.session.frame(SIZE, 0), SIZE, 3)).astype(int)
    check_table(desk.pixels(), desk.camera)
    assert (np.abs(desk.pixels() - picture).max(axis=2) > 80).mean() < 0.004


def test_flat_shapes_are_drawn_where_they_are_even_with_no_position():
    world = World(Render(region=(-4, 4, -2, 2), grid=False))
    world.spawn(Curve.arc((-2, 0), 1, 0, math.pi), Color("#ff0000"))
    world.spawn(Polygon([(0, 0), (2, 0), (2, 0.5), (0.5, 0.5), (0.5, 2), (0, 2)]), Color("#00ff00"))
    world.spawn(Cylinder(0.5, 1), Position(3, -1), Orientation(), Color("#ff0000"))
    view = View(world)
    pixels = np.asarray(paint(view.sheet(SIZE), SIZE))
    places = (-2.6, 0.8, 0), (0.25, 1.5, 0), (3, -0.6, 0), (-2, 0.5, 0), (0.9, 0.9, 0)
    assert [strongest(pixels, view.camera, place) for place in places] == list("rgrbb")
