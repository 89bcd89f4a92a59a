"""Newtonia: an entity-component physics framework. Whatever is not in `__all__` is private."""

from typing import TYPE_CHECKING

from newtonia.public_names import MODULE_OF, public_object

if TYPE_CHECKING:
    from newtonia.components.drives import Breakable, Conveyor, Driven, Motor
    from newtonia.components.joints import Gear, Hinge, Slider, Weld
    from newtonia.components.layers import Layer, Sensor
    from newtonia.components.links import Pivot, Rod, Rope, Spring
    from newtonia.components.looks import Color, Sprite, Trail
    from newtonia.components.matter import Inertia, Mass, Material, Radius
    from newtonia.components.motion import AngularVelocity, Fixed, Orientation, Position, Velocity
    from newtonia.components.names import Name
    from newtonia.components.placing import resting_on, rigid_body
    from newtonia.components.plugin_link import Link
    from newtonia.components.pushes import Push
    from newtonia.components.shapes import Box, Cylinder, Incline, Polygon, Polyhedron, Segment
    from newtonia.components.tracks import Curve, Polyline
    from newtonia.components.wire import Wire
    from newtonia.core.base.errors import SceneError, SceneWarning, SimulationError
    from newtonia.core.base.units import ASTRONOMICAL, SI, Units
    from newtonia.core.ecs.component import component
    from newtonia.core.ecs.entity import Entity
    from newtonia.core.run.events import Broken, Entered, Impact, Left
    from newtonia.core.world.system import System
    from newtonia.core.world.world import World
    from newtonia.lab.fitting.fit import fit
    from newtonia.lab.reading.read_data import read_data
    from newtonia.measure.ensemble import ensemble
    from newtonia.measure.free_body import acceleration, forces
    from newtonia.measure.orbits import in_orbit, orbit
    from newtonia.measure.pressure import pressure
    from newtonia.measure.recording import record
    from newtonia.measure.space.queries import near, ray, touching
    from newtonia.measure.sweep import sweep
    from newtonia.measure.totals import angular_momentum, energy, momentum
    from newtonia.storage.snapshot import load, save
    from newtonia.systems.contacts.systems import Collision, Friction, WallBounce
    from newtonia.systems.drag import Drag
    from newtonia.systems.explode import explode
    from newtonia.systems.gravity.system import Gravity
    from newtonia.systems.integrator.system import Integrator
    from newtonia.systems.joints.system import Joints
    from newtonia.systems.merge import Merge
    from newtonia.systems.periodic import Periodic
    from newtonia.systems.pushes import Pushes
    from newtonia.systems.rotation.system import RigidRotation
    from newtonia.systems.springs import Springs
    from newtonia.systems.user_forces.compiled import compiled
    from newtonia.systems.user_forces.constraint import Constraint
    from newtonia.systems.user_forces.contact_law import ContactLaw
    from newtonia.systems.user_forces.force import Force
    from newtonia.systems.user_forces.link_constraint import LinkConstraint
    from newtonia.systems.user_forces.link_force import LinkForce
    from newtonia.systems.user_forces.pair_force import PairForce
    from newtonia.systems.user_forces.rate import Rate
    from newtonia.view.output.files import save_html, save_image, save_video
    from newtonia.view.render import Render
    from newtonia.view.show import show

__all__ = [
    "ASTRONOMICAL",
    "SI",
    "AngularVelocity",
    "Box",
    "Breakable",
    "Broken",
    "Collision",
    "Color",
    "Constraint",
    "ContactLaw",
    "Conveyor",
    "Curve",
    "Cylinder",
    "Drag",
    "Driven",
    "Entered",
    "Entity",
    "Fixed",
    "Force",
    "Friction",
    "Gear",
    "Gravity",
    "Hinge",
    "Impact",
    "Incline",
    "Inertia",
    "Integrator",
    "Joints",
    "Layer",
    "Left",
    "Link",
    "LinkConstraint",
    "LinkForce",
    "Mass",
    "Material",
    "Merge",
    "Motor",
    "Name",
    "Orientation",
    "PairForce",
    "Periodic",
    "Pivot",
    "Polygon",
    "Polyhedron",
    "Polyline",
    "Position",
    "Push",
    "Pushes",
    "Radius",
    "Rate",
    "Render",
    "RigidRotation",
    "Rod",
    "Rope",
    "SceneError",
    "SceneWarning",
    "Segment",
    "Sensor",
    "SimulationError",
    "Slider",
    "Spring",
    "Springs",
    "Sprite",
    "System",
    "Trail",
    "Units",
    "Velocity",
    "WallBounce",
    "Weld",
    "Wire",
    "World",
    "acceleration",
    "angular_momentum",
    "compiled",
    "component",
    "energy",
    "ensemble",
    "explode",
    "fit",
    "forces",
    "in_orbit",
    "load",
    "momentum",
    "near",
    "orbit",
    "pressure",
    "ray",
    "read_data",
    "record",
    "resting_on",
    "rigid_body",
    "save",
    "save_html",
    "save_image",
    "save_video",
    "show",
    "sweep",
    "touching",
]

# Names are imported on first use, so that the command line starts without loading Numba.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in MODULE_OF:
            raise AttributeError(f"module 'newtonia' has no attribute {name!r}")
        globals()[name] = public_object(name)
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__all__)
