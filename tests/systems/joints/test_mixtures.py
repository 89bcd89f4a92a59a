"""Links together with other systems, and the same bits however a run is taken."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newtonia import (
    AngularVelocity,
    Drag,
    Inertia,
    Mass,
    Merge,
    Orientation,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Spring,
    Springs,
    Velocity,
    energy,
    load,
    record,
    save,
)
from systems.joints.scenes import G, bob, falling, length_error

METHODS = ["auto", "fehlberg", "radau", "rk4", "yoshida", "verlet", "symplectic-euler", "euler"]


def contraption(seed, method="auto", flat=False, scale=1.0):
    """A random tree of links of every kind, with one more link that may close a loop."""
    rng, world = (
        np.random.default_rng(seed),
        falling(Springs(), RigidRotation(), method=method, g=G * scale),
    )
    if rng.random() < 0.3:
        world.add(Drag(linear=0.2))

    def somewhere(size=1.0):
        return scale * size * rng.normal(size=3) * [1, 1, not flat]

    def join(a, b, kinds):
        kind, at_a = kinds[rng.integers(len(kinds))], somewhere(0.2) * (rng.random() < 0.5)
        if kind is Pivot:
            return Pivot(a, b if b in bodies else None, at=a[Position].vector + somewhere(0.4))
        if kind is Spring:
            return Spring(a, b, 30, damping=rng.integers(2), at_a=at_a)
        return kind(a, b, at_a=at_a)

    bodies = []
    for _ in range(rng.integers(1, 6)):
        mass = 10 ** rng.uniform(-1, 1)
        body = world.spawn(
            Position(*somewhere()),
            Velocity(*somewhere()),
            Mass(mass),
            Inertia.box(mass, *scale * rng.uniform(0.3, 1, 3)),
            AngularVelocity(*rng.normal(size=3) * [not flat, not flat, 1]),
        )
        others = [tuple(somewhere()), *bodies]
        world.spawn(join(body, others[rng.integers(len(others))], [Rod, Rope, Pivot, Spring]))
        bodies.append(body)
    world.spawn(join(body, tuple(somewhere()), [Rod, Rope, Spring]))
    return world


def motion(world):
    kinds = Position, Velocity, Orientation, AngularVelocity
    return [world.array(kind).tolist() for kind in kinds], energy(world)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1e-6, 1.0, 1e6]))
def test_any_contraption_keeps_its_lengths_and_closes_its_account(seed, flat, scale):
    world = contraption(seed, flat=flat, scale=scale)
    world.run(2)
    account = energy(world)
    assert length_error(world) < 1e-11 * scale
    assert abs(account.error) < 1e-7 * scale**2
    assert account.supplied == 0
    assert not (flat and world.array(Position)[:, 2].any())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", [3, 4])
def test_copies_snapshots_and_looks_leave_the_bits_alone(method, seed, tmp_path):
    plain, watched = contraption(seed, method), contraption(seed, method)
    dt = plain.dt
    plain.run(300 * dt)
    links = [link for kind in (Rod, Rope, Pivot, Spring) for _, link in watched.query(kind)]
    record(watched, 100 * dt, 2.5 * dt, pull=lambda: sum(link.tension for link in links))
    copy = watched.copy()
    copy.run(100 * dt)
    save(copy, tmp_path / "half.newtonia")
    loaded = load(tmp_path / "half.newtonia")
    for _ in range(100):
        loaded.step()
    assert motion(loaded) == motion(plain)
    assert length_error(plain) < 1e-11


@pytest.mark.parametrize("link", [Rod, Rope])
@pytest.mark.parametrize("bullet_first", [False, True])
def test_the_ballistic_pendulum(link, bullet_first):
    world = falling(Merge())
    makers = [
        lambda: bob(world, 0, -1, Radius(0.05), mass=2),
        lambda: bob(world, -0.1, -1, Radius(0.005), mass=0.01, velocity=(300, 0)),
    ]
    block = [make() for make in makers[:: -1 if bullet_first else 1]][bullet_first]
    world.spawn(link(block, (0, 0)))
    world.run(0.1)
    assert world.run(1, until=lambda: block[Velocity].x <= 0)
    assert block[Position].y + 1 == pytest.approx((3 / 2.01) ** 2 / (2 * G), rel=1e-5)
    assert energy(world).dissipated == pytest.approx(450 * 2 / 2.01, rel=1e-6)
    assert abs(energy(world).error) < 1e-9
    assert length_error(world) < 1e-14


@pytest.mark.parametrize("scheme", ["euler", "momentum"])
def test_a_pivot_holds_under_the_teaching_schemes(scheme):
    world = falling(RigidRotation(scheme), dt=1e-4)
    bar = bob(world, 0.5, 0, Inertia.box(1, 1, 0))
    world.spawn(Pivot(bar, at=(0, 0)))
    world.run(1, until=lambda: bar[Position].x <= 0)
    assert bar[AngularVelocity].z == pytest.approx(-math.sqrt(3 * G), rel=2e-3)
    assert length_error(world) < 1e-14
