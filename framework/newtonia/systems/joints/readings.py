"""What can be read from the joints: their tensions, forces and torques, and their motors' loads."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.drives import Breakable, Motor
from newtonia.components.links import Link, Rod, Rope, path_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Ints, call
from newtonia.core.plan.share import Share
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.capstan import find_bend
from newtonia.systems.joints.efforts import find_speed
from newtonia.systems.joints.joint import LENGTH, NO_ROWS, NONE, UNDRIVEN, Description, Mechanism
from newtonia.systems.joints.layout import SEAM, Layout


class Described(NamedTuple):
    entity: Entity
    link: Link | None  # a plugin's constraint has none
    description: Description
    system: object


def is_gauge(found: Description) -> bool:
    """Whether it only watches the tension of a link that is a force."""
    return all(part.form == NO_ROWS and part.coordinate == NONE for part in found.parts)


class Readings:
    def __init__(
        self, assembly: Assembly, mechanism: Mechanism, links: list[Described], layout: Layout
    ) -> None:
        self.assembly = assembly
        self.mechanism = mechanism
        self.links = links
        self.layout = layout
        self.plan = assembly.plan
        self.joints = layout.joints
        self.index: dict[tuple[type, Entity], int] = {}

    def offer(self) -> None:
        for k, (entity, link, found, _) in enumerate(self.links):
            if link is not None and not is_gauge(found):
                self.index[type(link), entity] = k
            if found.parts and found.parts[0].drive != UNDRIVEN:
                self.index[Motor, entity] = k
        for kind in {kind for kind, _ in self.index}:
            self.plan.add_readout(kind, partial(self.read, kind))
        self.plan.reactions.append(self.shares)
        self.plan.readouts[Link] = lambda *_: self.all_tensions()

    def read(self, kind: type, row: int, name: str) -> Any:
        if (k := self.index.get((kind, self.plan.entity(row)))) is None:
            return 0.0 if name == "tension" else np.zeros(3)
        own = np.flatnonzero(self.joints["link"] == k)
        return self.read_from(self.rows_around(own), kind, k, name)

    def all_tensions(self) -> dict[Entity, float]:
        """Of the breakable links, with one solution for each island."""
        found = {}
        rows = None
        for (kind, entity), k in self.index.items():
            own = np.flatnonzero(self.joints["link"] == k)
            if kind is not Motor and Breakable in entity and len(own):
                if rows is None or not np.isin(own, rows["source"]).any():
                    rows = self.rows_around(own)
                found[entity] = self.read_from(rows, kind, k, "tension")
        return found

    def read_from(self, rows: Any, kind: type, k: int, name: str) -> Any:
        own = np.flatnonzero(self.joints["link"] == k)
        if kind is Motor:
            return self.of_motor(rows, own, name)
        if name in ("tension", "tensions") and kind in (Rod, Rope):
            tensions = self.tensions(rows, own, len(self.links[k].description.attachments) - 1)
            return tensions if name == "tensions" else tensions[0]
        force, torque = self.exerted(rows, own, "side", 0)
        return {"force": force, "torque": torque, "tension": math.hypot(*force)}[name]

    def rows_around(self, joints: Ints) -> Any:
        """Those of the island that these joints are in, with their forces."""
        return (
            self.assembly.forces_around(int(self.layout.bodies[joints].max()))[0]
            if len(joints)
            else None
        )

    def effort(self, rows: Any, j: int) -> float:
        """A joint's torque or force, positive where it raises the coordinate."""
        joint = self.joints[j]
        if joint["form"] == NO_ROWS:
            return float(joint["effort"])
        found = float(rows["force"][rows["source"] == j].sum())
        # Within its tolerance a rope may be pushing, on the point of going slack.
        return (
            float(joint["factor"]) * (max(found, 0.0) if joint["kind"] == ONE_SIDED else found)
            + 0.0
        )

    def speed(self, j: int) -> float:
        return call(self.plan.bind(find_speed, self.mechanism), self.plan.state, j)

    def of_motor(self, rows: Any, own: Ints, name: str) -> float:
        for j in own[self.joints["drive"][own] != UNDRIVEN]:
            return self.effort(rows, j) * (self.speed(j) if name == "power" else 1.0)
        return 0.0

    def tensions(self, rows: Any, own: Ints, stretches: int) -> list[float]:
        found = np.zeros(stretches)
        for j, joint in zip(own, self.joints[own], strict=True):
            first = joint["start"] - joint["first"]
            last = joint["stop"] - joint["first"] - 1
            is_rough = joint["rows"] > 1
            found[first:last] = (
                self.round_posts(rows, j) if is_rough else 0.0 - self.effort(rows, j)
            )
        return list(found.tolist())

    def round_posts(self, rows: Any, j: int) -> Floats:
        """The tensions of a rope with friction. Each radian changes them by the same factor."""
        joint = self.joints[j]
        bend = self.plan.bind(find_bend, self.mechanism)
        mean, excess = capstan_forces(rows, j)
        posts = range(joint["start"] + 1, joint["stop"] - 1)
        bends = np.cumsum([0.0, *(call(bend, self.plan.state, e) for e in posts)])
        shares = bends / (bends[-1] or 1.0)
        tensions: Floats = (
            max(mean - excess, 0.0) ** (1 - shares) * max(mean + excess, 0.0) ** shares
        )
        return tensions

    def on_posts(self, rows: Any, j: int, body: int) -> tuple[Floats, Floats]:
        """What the rows leave out, since they give every inner stretch the mean tension: a force
        on this body if it is a post, and friction's torque."""
        joint = self.joints[j]
        tensions = self.round_posts(rows, j)
        stations = self.layout.attachments[joint["start"] : joint["stop"] - 1]
        pulls = (tensions - capstan_forces(rows, j)[0])[:, None] * stations["start_stretch"]
        pulls[[0, -1]] = 0.0
        torques = (np.diff(tensions) * stations["rim"][1:])[:, None] * stations["axes"][1:, 2]
        own = self.layout.ends.body[joint["start"] + 1 : joint["stop"] - 1] == body
        return np.diff(pulls, axis=0)[own].sum(axis=0), torques[own].sum(axis=0)

    def exerted(self, rows: Any, own: Ints, field: str, value: int) -> tuple[Floats, Floats]:
        """What these joints exert on their ends with this "side", or on this "body"."""
        if not len(own):
            return np.zeros(3), np.zeros(3)
        rows = rows[np.isin(rows["source"], own)]
        forces, torques = self.assembly.exerted(rows, rows["force"], field, value)
        force = forces.sum(axis=0)
        torque = torques.sum(axis=0)
        for j, joint in zip(own, self.joints[own], strict=True):
            if joint["form"] == NO_ROWS and joint["coordinate"] != NONE:
                self.speed(j)
                ends = np.arange(joint["start"], joint["stop"])
                names = ends - joint["first"] if field == "side" else self.layout.ends.body[ends]
                noted = self.layout.attachments[ends[names == value]]
                force += joint["effort"] * noted["linear"].sum(axis=0)
                torque += joint["effort"] * noted["angular"].sum(axis=0)
            elif joint["coordinate"] == LENGTH and joint["rows"] > 1 and field == "body":
                pull, twist = self.on_posts(rows, j, value)
                force = force + pull
                torque = torque + twist
        return force, torque

    def shares(self, body: int) -> Iterator[Share]:
        on_body = np.concatenate([[0], np.cumsum(self.layout.ends.body == body)])
        holding = on_body[self.joints["stop"]] > on_body[self.joints["start"]]
        rows = None
        is_mobile = (self.layout.attachments["node"][self.layout.ends.body == body] >= 0).any()
        for k in np.unique(self.joints["link"][holding & (self.joints["link"] != SEAM)]):
            entity, link, found, system = self.links[k]
            own = np.flatnonzero(self.joints["link"] == k)
            if is_gauge(found):
                continue
            if rows is None or not is_mobile:  # what never moves may hold many islands
                rows = self.rows_around(own)
            force, torque = self.exerted(rows, own, "body", body)
            if link is None:
                yield Share(type(system).__name__, force, torque, (system,))
            else:
                point = place_on(link, self.plan.entity(body))
                yield Share(type(link).__name__, force, torque, (system, entity), point)


def capstan_forces(rows: Any, j: int) -> Floats:
    """λ and f, as in `capstan.py`."""
    own = rows[rows["source"] == j]
    return np.bincount(own["slot"], own["force"], minlength=2).astype(float)


def place_on(link: Any, body: Entity) -> Floats | None:
    """Where a link holds a body, if it is at one end only."""
    ends = [k for k, end in ((0, link.a), (-1, getattr(link, "b", None))) if end is body]
    return np.array(path_of(link)[ends[0]]) if len(ends) == 1 else None
