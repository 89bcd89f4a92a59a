"""Collecting a plan's joints from the systems that have any, and handing them to the solver."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from newtonia.components.drives import Breakable, Motor
from newtonia.components.joints import Gear
from newtonia.components.matter import Inertia
from newtonia.components.shapes import Segment
from newtonia.components.volumes import SOLIDS
from newtonia.core.jit import Floats, Hook, Ints, Record, bind_lazily
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.systems.constraints.rows import EQUALITY, Sources
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints import alignment, breaking, coordinates, motor, pulleys, rows
from newtonia.systems.joints.bodies import can_turn, gyration_radius, owner_among, thicken_rods
from newtonia.systems.joints.efforts import add_efforts
from newtonia.systems.joints.gear import update_gears
from newtonia.systems.joints.joint import (
    ALIGNMENT,
    COORDINATE,
    GEAR,
    LINE,
    NO_ROWS,
    NONE,
    PIVOT,
    STRAIGHT,
    UNDRIVEN,
    Description,
    Extension,
    Kernels,
    Mechanism,
)
from newtonia.systems.joints.layout import SEAM, Layout, lay_out
from newtonia.systems.joints.pivot import update_pivots
from newtonia.systems.joints.readings import Described, Readings
from newtonia.systems.joints.rod import update_rods
from newtonia.systems.joints.slider import update_lines
from newtonia.systems.joints.time_scale import report_time_scales
from newtonia.systems.link_ends import FIXED_POINT, Ends, find_ends

FORMS = {
    STRAIGHT: Kernels(update_rods),
    PIVOT: Kernels(update_pivots),
    ALIGNMENT: Kernels(alignment.update_alignments, alignment.require_all_rows),
    LINE: Kernels(update_lines, alignment.require_all_rows),
    COORDINATE: Kernels(
        coordinates.update_coordinates,
        coordinates.set_laws,
        pulleys.inspect_stretches,
        coordinates.follow_ropes,
    ),
    GEAR: Kernels(update_gears),
}

# Keys count down from the first figure, since those of contacts count up from -12.
FIRST_KEY = -16
KEYS_PER_ENTITY = 512


def owner_of(plan: Plan, found: Description) -> int:
    return owner_among(plan, (each.end for each in found.attachments))


class Linkage:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.links: list[Described] = []
        self.ends: list[Ends] = []
        self.extensions: list[Extension] = []
        self.numbers = 0
        self.breaks: dict[int, int] = {}  # by a link's row, a place in `State.memory`
        self.tensioned: list[Any] = []  # tables of springs and the like, of which some can break
        # Once it is known which bodies spin, but before the integrator chooses its method.
        plan.later(Stage.FORCES, self.install)
        plan.shared(Assembly)

    def add(self, links: list[Described], needs_mass: bool = True) -> None:
        plan = self.plan
        state = self.plan.state
        attached = [a for link in links for a in link.description.attachments]
        ends = find_ends(plan, plan.preparing if needs_mass else None, [a[:2] for a in attached])
        twisted = ends.body[
            (ends.turns | [a.twists for a in attached]) & (ends.body != FIXED_POINT)
        ]
        if len(twisted) or plan.has(Motor).any():
            plan.orient()
            state.twisted[twisted] = True
        bodies = ends.body[ends.body != FIXED_POINT]
        plan.jointed[bodies] = state.moves[bodies] | state.twisted[bodies]
        plan.upkeep.pin([*bodies, *(plan.row(link.entity) for link in links)])
        plan.upkeep.copied.update((Inertia, *SOLIDS, Segment))
        self.links += links
        self.ends.append(ends)
        self.mark_bodies(links)
        self.track_breaks([link for link in links if Breakable in link.entity])

    def watch_tensions(self, table: Any) -> int:
        """Gives the place of its first among all of them."""
        self.tensioned.append(table)
        return sum(len(other.tension) for other in self.tensioned[:-1])

    def reserve_numbers(self, count: int) -> int:
        """For an extension to tell its own joints by. Gives the first."""
        self.numbers += count
        return self.numbers - count

    def mark_bodies(self, links: list[Described]) -> None:
        aligned = set()
        for attachments, parts, _ in (link.description for link in links):
            for part in (part for part in parts if part.form in (ALIGNMENT, NO_ROWS)):
                turning = [self.plan.row(a.end) for a in attachments if can_turn(a.end)]  # type: ignore[arg-type]
                if part.form == ALIGNMENT:
                    aligned.update(turning)
                elif part.coordinate != NONE:
                    self.plan.torqued[turning] |= self.plan.state.twisted[turning]
        if aligned:
            thicken_rods(self.plan, np.array(sorted(aligned)))

    def track_breaks(self, links: list[Described]) -> None:
        self.plan.watched.add(Breakable)
        owners = {
            self.plan.row(link.entity): owner_of(self.plan, link.description) for link in links
        }
        if new := [row for row in owners if row not in self.breaks]:
            places = breaking.track_breaks(
                self.plan, np.array(new), np.array([owners[r] for r in new])
            )
            self.breaks.update(zip(new, places.tolist(), strict=True))
            self.plan.handled.add(Breakable)

    def install(self) -> None:
        plan = self.plan
        assembly = self.plan.shared(Assembly)
        merged = {
            f: np.concatenate([getattr(e, f) for e in self.ends])
            for f in ("body", "offset", "turns")
        }
        layout = lay_out(plan, [link.description for link in self.links], Ends(**merged))
        mechanism = Mechanism(
            joints=layout.joints, ends=layout.ends, attachments=layout.attachments
        )
        Readings(assembly, mechanism, self.links, layout).offer()
        self.layout = layout
        if not len(layout.joints):
            plan.upkeep.copied.update(type(link.link) for link in self.links)
            return
        mechanism.rows = assembly.rows
        mechanism.members = assembly.members
        link_rows = np.array([plan.row(link.entity) for link in self.links])
        self.name_joints(layout.joints, link_rows)
        self.add_motors(mechanism, link_rows)
        applied = np.flatnonzero(
            (layout.joints["form"] == NO_ROWS) & (layout.joints["coordinate"] != NONE)
        )
        if len(applied):
            add_efforts(plan, mechanism, applied, layout.bodies[applied, 0])
        sources = self.wire(mechanism, link_rows)
        assembly.add_joints(
            sources,
            layout.bodies,
            layout.ties,
            layout.joints["scale"],
            layout.parts,
            layout.has_loop,
        )
        self.note_reach(assembly.rows.reach, layout)
        report_time_scales(assembly, layout)
        kinds = layout.joints["kind"][layout.joints["form"] != NO_ROWS]
        plan.has_events |= bool((kinds != EQUALITY).any()) or layout.has_loop or bool(self.breaks)

    def name_joints(self, joints: Any, link_rows: Ints) -> None:
        """Give each a key that lasts from plan to plan, and the links with which it breaks."""
        rows = link_rows[joints["link"]].tolist()
        seen = Counter[int]()
        for j in np.lexsort((joints["start"], joints["form"], joints["link"])).tolist():
            if joints["link"][j] != SEAM:
                seen[rows[j]] += 1
                joints["key"][j] = -KEYS_PER_ENTITY * self.plan.state.ids[rows[j]] - seen[rows[j]]
        joints["key"] += FIRST_KEY
        if self.breaks:
            for j in np.flatnonzero(joints["link"] != SEAM):
                link = self.links[joints["link"][j]].link
                needed = (
                    [self.plan.row(link.a), self.plan.row(link.b)] if isinstance(link, Gear) else []
                )
                for k, row in enumerate([rows[j], *needed]):
                    joints["breaks_with"][j, k] = self.breaks.get(row, NONE)

    def add_motors(self, mechanism: Mechanism, link_rows: Ints) -> None:
        if len(driven := np.flatnonzero(mechanism.joints["drive"] != UNDRIVEN)):
            schedule = self.plan.shared(Schedule)
            rows = link_rows[mechanism.joints["link"][driven]]
            mechanism.polynomials = schedule.polynomials
            motors = motor.Motors(mechanism=mechanism, joints=driven, entities=rows)
            schedule.on("begin", self.plan.bind(motor.begin_piece, motors))
            schedule.on("finish", self.plan.bind(motor.finish_piece, motors))

    def wire(self, mechanism: Mechanism, link_rows: Ints) -> Sources:
        plan = self.plan
        present = set(mechanism.joints["form"].tolist())
        used: list[tuple[Kernels, Record]] = [(FORMS[f], mechanism) for f in FORMS if f in present]
        used += [(extension.kernels, extension.build(mechanism)) for extension in self.extensions]

        def chain(name: str) -> Hook:
            work = dict.fromkeys((getattr(kernels, name), data) for kernels, data in used)
            return Hook.chain(plan.bind(function, data) for function, data in work if function)

        mechanism.update = chain("update")
        mechanism.listed = chain("listed")
        sources = Sources(
            list_joints=plan.bind(rows.list_joints, mechanism),
            update=plan.bind(rows.update_joints, mechanism),
            inspect=chain("inspect"),
            commit=chain("commit"),
        )
        if self.breaks:
            gauges = breaking.build_gauges(plan, mechanism, link_rows)
            stops = np.cumsum([0, *(len(table.tension) for table in self.tensioned)])
            gauges.spring_tension = np.zeros(stops[-1])
            for table, (start, stop) in zip(self.tensioned, pairwise(stops), strict=True):
                table.tension = gauges.spring_tension[start:stop]
            sources.load_ratio = bind_lazily(breaking.find_load_ratio, gauges, plan.state)
            sources.note_load_ratio = bind_lazily(breaking.note_load_ratio, gauges, plan.state)
            sources.highest_peak = bind_lazily(breaking.highest_peak, gauges, plan.state)
            sources.fracture = bind_lazily(breaking.break_worst, gauges, plan.state)
        return sources

    def note_reach(self, reach: Floats, layout: Layout) -> None:
        """A wheel with no shape still has speeds against which to judge rounding."""
        for e in layout.joints["start"][layout.joints["form"] == ALIGNMENT]:
            for i in (i for i in layout.ends.body[e : e + 2] if i != FIXED_POINT):
                reach[i] = max(reach[i], gyration_radius(self.plan.entity(i)) or 1.0)
