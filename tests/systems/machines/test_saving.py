"""Machines go on bit for bit from a copy or a snapshot, and take edits during a run."""

import pytest

from newtonia import Hinge, Motor, Orientation, Position, SceneError, energy, load, save
from systems.machines.parts import assert_account_closes, near, rotor, shop
from whole.motorised import Motorised


@pytest.mark.parametrize("seed", range(8))
def test_a_random_machine_goes_on_from_its_copy_and_its_snapshot(seed, tmp_path):
    world = Motorised(seed).world
    for _ in range(20):
        world.step()
    save(world, tmp_path / "machine.newtonia")
    twins = world.copy(), load(tmp_path / "machine.newtonia")
    for each in (world, *twins):
        each.run(20 * world.dt)
    for twin in twins:
        assert twin.array(Position).tobytes() == world.array(Position).tobytes()
        assert twin.array(Orientation).tobytes() == world.array(Orientation).tobytes()
        assert energy(twin) == energy(world)


def test_a_lambda_is_refused_by_name_and_nothing_is_written(tmp_path):
    world = shop()
    world.spawn(Hinge(rotor(world, 1), at=(0, 0)), Motor(torque=lambda t: t))
    with pytest.raises(SceneError, match=r"Motor\.torque"):
        save(world, tmp_path / "machine.newtonia")
    assert not list(tmp_path.iterdir())


def test_a_motor_and_a_spring_are_changed_during_a_run():
    world = shop()
    axle = world.spawn(Hinge(rotor(world, 0.5), at=(0, 0)), Motor(torque=2))
    world.run(2)
    axle[Motor].torque = -2
    world.run(2)
    assert (axle[Hinge].angle, axle[Hinge].speed) == (near(16), near(0))
    del axle[Motor]
    axle[Hinge].stiffness = 0.5
    assert energy(world).supplied == near(0.25 * 16**2)
    world.run(3.141592653589793)
    assert axle[Hinge].angle == near(-16)
    assert_account_closes(world)
