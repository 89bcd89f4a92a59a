"""The scenes of `edits.py` in pymunk and MuJoCo. Each function gives the work to be timed."""

import math

import mujoco
import numpy as np
import pymunk

DT = 1 / 60
CART_POLE = """
<mujoco>
  <option timestep="0.02" integrator="RK4" gravity="0 -9.81 0"/>
  <worldbody>
    <body>
      <joint name="track" type="slide" axis="1 0 0"/>
      <inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>
      <body>
        <joint type="hinge" axis="0 0 1"/>
        <inertial pos="0 0.5 0" mass="0.1" diaginertia="0.01 0.01 0.01"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="track"/></actuator>
</mujoco>
"""


def add_disc(space, place, velocity):
    body = pymunk.Body(1, math.inf)
    body.position, body.velocity = tuple(place), tuple(velocity)
    shape = pymunk.Circle(body, 0.1)
    shape.elasticity = 1
    space.add(body, shape)
    return body, shape


def gas(places, velocities, side):
    space = pymunk.Space()
    corners = [(-1, -1), (side + 1, -1), (side + 1, side + 1), (-1, side + 1)]
    for start, end in zip(corners, np.roll(corners, 1, axis=0).tolist(), strict=True):
        wall = pymunk.Segment(space.static_body, start, tuple(end), 1)
        wall.elasticity = 1
        space.add(wall)
    for place, velocity in zip(places, velocities, strict=True):
        add_disc(space, place, velocity)
    return space


def spawning(places, velocities, side):
    space = gas(places, velocities, side)

    def work():
        disc = add_disc(space, (0.11, 0.11), (1, 1))
        space.step(DT)
        space.remove(*disc)

    return work


def cart_pole(force_at):
    model = mujoco.MjModel.from_xml_string(CART_POLE)
    data = mujoco.MjData(model)
    data.qpos[1] = 0.1

    def work():
        data.ctrl[0] = force_at(data.time)
        mujoco.mj_step(model, data)

    return work, lambda: data.qpos[0]


def walkers(count, legs, speed_at):
    space, motors, clock = pymunk.Space(), [], [0.0]
    space.gravity = 0, -9.81
    ground = pymunk.Segment(space.static_body, (-10, -1), (5 * count + 10, -1), 1)
    ground.friction = 0.8
    space.add(ground)

    def limb(x, y, size, mass, group):
        body = pymunk.Body(mass, pymunk.moment_for_box(mass, size))
        body.position = x, y
        shape = pymunk.Poly.create_box(body, size)
        shape.friction, shape.filter = 1, pymunk.ShapeFilter(group=group)
        space.add(body, shape)
        return body

    for k in range(count):
        trunk = limb(5 * k, 0.6, (1.6, 0.2), 4, k + 1)
        for x in legs:
            leg = limb(5 * k + x, 0.3, (0.1, 0.6), 0.5, k + 1)
            motors.append(pymunk.SimpleMotor(leg, trunk, 0))
            motors[-1].max_force = 20
            space.add(pymunk.PivotJoint(leg, trunk, (5 * k + x, 0.6)), motors[-1])

    def work():
        space.step(DT)
        clock[0] += DT
        for k, motor in enumerate(motors):
            motor.rate = speed_at(clock[0], k)

    return work


def calls():
    body, _ = add_disc(space := pymunk.Space(), (0, 0), (1, 0))

    def write():
        body.velocity = 1.0, 0.0

    return {
        "read a field": lambda: body.position.x,
        "write a field": write,
        "apply_impulse": lambda: space and body.apply_impulse_at_world_point((1e-9, 0), (0, 0)),
    }
