"""`near`, `ray` and `touching`, beside a plain search of the shapes' surfaces."""

import math

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import newtonia as nt
from newtonia import Box, Position, Radius, SceneError, World, near, ray, touching

ELL = [(0, 0), (1, 0), (1, 0.4), (0.4, 0.4), (0.4, 1), (0, 1)]
ANGLES = np.linspace(0, math.tau, 4000)


def outline_of(shape):
    """Straight pieces, in the body's frame."""
    match shape:
        case Radius():
            return shape.value * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
        case nt.Cylinder():
            return outline_of(Radius(shape.radius))
        case nt.Capsule():
            ring = outline_of(Radius(shape.radius))
            return ring + np.sign(ring) * (shape.length / 2, 0)
        case Box():
            return (
                np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
                * (shape.width, shape.height)
                / 2
            )
        case nt.Polygon():
            return np.array([*ELL, ELL[0]])
        case nt.Segment():
            return np.array([shape.start, shape.end])[:, :2]
        case nt.Polyline():
            return np.array(ELL[:4])
    return np.column_stack([ANGLES / 6, np.sin(ANGLES) / 3])


def flat_scene(seed, *systems):
    world = World(*systems, seed=seed)
    wave = nt.Curve.path(lambda u: (u / 6, math.sin(u) / 3), 0, math.tau)
    shapes = [
        Radius(0.4),
        Box(1, 0.5),
        Box(0.6, 0.7, 1),
        nt.Polygon(ELL),
        nt.Cylinder(0.3, 1),
        wave,
        nt.Capsule(1, 0.2),
    ]
    shapes += [nt.Segment((0, 0), (1, 0.3)), nt.Polyline(ELL[:4])]
    outlines = {}
    for k, shape in enumerate(shapes * 2):
        place, angle = 3 * np.array([k % 4, k // 4]), world.rng.uniform(-3, 3)
        body = world.spawn(Position(*place), nt.Orientation(angle), shape)
        outlines[body] = place + outline_of(shape) @ body[nt.Orientation].matrix[:2, :2].T
    return world, outlines


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def way_to(outline, start, heading):
    edges, offsets = np.diff(outline, axis=0), outline[:-1] - start
    along, share = (cross(offsets, other) / cross(heading, edges) for other in (edges, heading))
    return along[(along >= 0) & (share >= 0) & (share <= 1)].min(initial=math.inf)


def distance_to(outline, point):
    edges, offsets = np.diff(outline, axis=0), point - outline[:-1]
    shares = np.clip((offsets * edges).sum(axis=1) / (edges**2).sum(axis=1), 0, 1)
    return np.linalg.norm(offsets - shares[:, None] * edges, axis=1).min()


@pytest.mark.parametrize("systems", [(), (nt.Collision(),)])
@pytest.mark.parametrize("seed", range(2))
def test_flat_shapes_of_every_kind(seed, systems):
    world, outlines = flat_scene(seed, *systems)
    hits = 0
    for _ in range(60):
        start, angle = (
            1.5 + 3 * world.rng.integers(0, 3, 2) + world.rng.uniform(-0.2, 0.2, 2),
            world.rng.uniform(0, 7),
        )
        heading = np.array([math.cos(angle), math.sin(angle)])
        way, body = min(
            ((way_to(o, start, heading), b) for b, o in outlines.items()), key=lambda f: f[0]
        )
        hit = ray(world, start, 3 * heading)
        assert (hit and hit.body) is (body if way < math.inf else None)
        if hit:
            hits += 1
            assert hit.distance == pytest.approx(way, abs=1e-4)
            assert distance_to(
                outlines[body], (hit.point + 1e-3 * hit.normal)[:2]
            ) == pytest.approx(1e-3, abs=1e-4)
            assert ray(world, start, heading, reach=way - 1e-3) is None
        distances = {body: distance_to(outline, start) for body, outline in outlines.items()}
        assert near(world, start, 3) == sorted(
            (b for b in outlines if distances[b] <= 3), key=distances.get
        )
    assert hits > 20


def test_solids_are_hit_where_their_planes_say():
    rng = np.random.default_rng(0)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    for shape, points in (
        (Box(1, 1, 1), corners),
        (nt.Polyhedron(cloud := rng.normal(size=(12, 3))), cloud),
    ):
        world = World()
        body = world.spawn(Position(1, 2, 3), nt.Orientation(1, (1, 2, 3)), shape)
        planes = ConvexHull(points @ body[nt.Orientation].matrix.T + (1, 2, 3)).equations
        for start in rng.normal(0, 20, (40, 3)):
            heading = rng.normal((1, 2, 3), 0.5) - start
            heading /= np.linalg.norm(heading)
            ways = -(planes[:, :3] @ start + planes[:, 3]) / (slopes := planes[:, :3] @ heading)
            hit, enters = ray(world, start, heading), ways[slopes < 0].max()
            assert (hit and hit.distance) == (
                pytest.approx(enters) if enters < ways[slopes > 0].min() else None
            )


def test_walls_sensors_edits_and_what_a_ray_starts_in():
    world = World(nt.Collision(), nt.WallBounce(right=9), nt.Integrator())
    world.spawn(Position(0, 0), nt.Velocity(0, 0), nt.Mass(1), Box(1, 1))
    world.spawn(Position(2, 0), Radius(0.5), nt.Sensor())
    wall = ray(world, (0, 0), (1, 0))
    assert (wall.body, wall.distance, wall.normal.tolist()) == (None, 9, [-1, 0, 0])
    post = world.spawn(Position(5, 0), Radius(1))
    assert ray(world, (0, 0), (1, 0)).distance == 4
    post[Radius].value = 2
    assert ray(world, (0, 0), (1, 0)).distance == 3
    mark = world.spawn(Position(0, 7))
    assert near(world, (0, 8), 1) == [mark]
    with pytest.raises(SceneError, match="no direction"):
        ray(world, (0, 0), (0, 0))


def test_a_world_with_no_contacts_is_asked_afresh_after_an_edit():
    world = World(nt.Periodic(0, 10))
    post = world.spawn(Position(1, 0), Box(1, 1))
    assert ray(world, (3, 0), (1, 0)).distance == pytest.approx(7.5)
    post[Box].width = 2
    assert ray(world, (3, 0), (1, 0)).distance == pytest.approx(7)
    assert near(world, (9.5, 0), 0.6) == [post]


@pytest.mark.parametrize("solver", ["auto", "substeps"])
def test_a_stack_touches_its_neighbours_alone(solver):
    systems = nt.Gravity(field=(0, -9)), nt.Collision(0), nt.Friction(0.5), nt.RigidRotation()
    world = World(*systems, nt.Integrator(), solver=solver)
    floor = world.spawn(Position(0, -0.5), Box(9, 1))
    parts = {Position: [(0, 0.6), (0, 1.7), (0, 2.8)], nt.Velocity: (0, 0), nt.Mass: 1}
    low, middle, top = world.spawn_many(parts | {Box: Box(1, 1), nt.Inertia: 0.2})
    assert touching(low) == []
    world.run(1)
    assert [touching(body) for body in (floor, low, top)] == [[low], [floor, middle], [middle]]


@pytest.mark.parametrize("axes", [2, 3])
def test_a_crowd_is_searched_as_it_stands_after_steps_edits_and_going_back(axes):
    world = World(nt.Collision(), nt.Integrator())
    rng = np.random.default_rng(1)
    places = np.indices((20, 20, 3)[:axes]).reshape(axes, -1).T
    motion = {Position: places, nt.Velocity: rng.normal(0, 9, places.shape), nt.Mass: 1}
    balls = world.spawn_many(motion | {Radius: 0.2})
    saved = world.copy()
    changes = [
        lambda: None,
        lambda: world.run(0.2),
        lambda: setattr(balls[0][Position], "vector", (30, 9)),
        lambda: setattr(balls[0][Radius], "value", 3),
        lambda: setattr(balls[0][Position], "vector", (-9, 9)),
        lambda: world.restore(saved),
    ]
    for change in changes:
        change()
        centres, radii = world.arrays(Position, Radius)
        for start in ((50, 10, 0), (-30, 10, 0), (9.5, -20, 0)):
            for target in centres[::37]:
                heading = (target - start) / np.linalg.norm(target - start)
                along = (centres - start) @ heading
                depth = radii**2 - ((centres - start) ** 2).sum(axis=1) + along**2
                ways = np.where(depth > 0, along - np.sqrt(np.abs(depth)), np.inf)
                assert ray(world, start, heading).body is balls[ways.argmin()]
                gaps = np.linalg.norm(centres - target, axis=1) - radii
                assert set(near(world, target, 2.05)) == {
                    balls[k] for k in np.where(gaps < 2.05)[0]
                }


def test_balls_that_lie_apart_touch_nothing_after_a_run():
    world = nt.World(nt.Collision(), nt.Integrator())
    places = {nt.Position: [(0, 0), (0.2, 0), (5, 0)], nt.Velocity: (0, 0)}
    first, second, far = world.spawn_many(places | {nt.Mass: 1, nt.Radius: 0.1})
    world.run(0.1)
    assert (nt.touching(first), nt.touching(far)) == ([second], [])


def test_a_bead_stops_touching_a_dome_at_two_thirds_of_its_height():
    world = nt.World(nt.Gravity(field=(0, -10)), nt.Collision(0), nt.Integrator())
    world.spawn(nt.Position(0, 0), nt.Radius(0.9), nt.Fixed())
    bead = world.spawn(nt.Position(0, 1), nt.Velocity(0.1, 0), nt.Mass(1), nt.Radius(0.1))
    world.run(5, until=lambda: not nt.touching(bead))
    # The gap opens as t³, so it takes a moment to show.
    assert bead[nt.Position].y == pytest.approx(2 / 3 + 0.1**2 / 30, abs=0.01)


def test_a_layer_that_comes_later_is_announced_as_the_error_says():
    world = nt.World(nt.Collision(), nt.Integrator())
    ship = nt.Layer("ship", ignores="shot")
    world.spawn(nt.Position(0, 0), nt.Velocity(1, 0), nt.Mass(1), nt.Radius(1), ship)
    with pytest.raises(nt.SceneError, match=r"only Layer\('shot'\)"):
        world.step()
    world.spawn(nt.Layer("shot"))
    world.run(1)
    assert world.time == 1
