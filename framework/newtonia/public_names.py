"""The module in which each public name is defined, so that it can be imported on first use."""

from importlib import import_module
from typing import Any

BY_MODULE = {
    "components.drives": "Breakable Conveyor Driven Motor",
    "components.joints": "Gear Hinge Slider Weld",
    "components.links": "Pivot Rod Rope Spring",
    "components.looks": "Color Trail",
    "components.matter": "Inertia Mass Material Radius",
    "components.motion": "AngularVelocity Fixed Orientation Position Velocity",
    "components.names": "Name",
    "components.placing": "resting_on rigid_body",
    "components.pushes": "Push",
    "components.shapes": "Box Cylinder Incline Polygon Polyhedron Segment",
    "components.tracks": "Curve Polyline",
    "components.wire": "Wire",
    "core.base.errors": "SceneError SceneWarning SimulationError",
    "core.base.units": "ASTRONOMICAL SI Units",
    "core.ecs.component": "component",
    "core.ecs.entity": "Entity",
    "core.run.events": "Broken Impact",
    "core.world.system": "System",
    "core.world.world": "World",
    "lab.fitting.fit": "fit",
    "lab.reading.read_data": "read_data",
    "measure.ensemble": "ensemble",
    "measure.free_body": "acceleration forces",
    "measure.orbits": "in_orbit orbit",
    "measure.recording": "record",
    "measure.sweep": "sweep",
    "measure.totals": "angular_momentum energy momentum",
    "storage.snapshot": "load save",
    "systems.contacts.systems": "Collision Friction WallBounce",
    "systems.drag": "Drag",
    "systems.explode": "explode",
    "systems.gravity.system": "Gravity",
    "systems.immersion.shape_force": "ShapeForce",
    "systems.integrator.system": "Integrator",
    "systems.joints.system": "Joints",
    "systems.merge": "Merge",
    "systems.pushes": "Pushes",
    "systems.rotation.system": "RigidRotation",
    "systems.springs": "Springs",
    "systems.user_forces.compiled": "compiled",
    "systems.user_forces.constraint": "Constraint",
    "systems.user_forces.force": "Force",
    "systems.user_forces.pair_force": "PairForce",
    "systems.user_forces.rate": "Rate",
    "view.output.files": "save_html save_image save_video",
    "view.render": "Render",
    "view.show": "show",
}
MODULE_OF = {name: module for module, names in BY_MODULE.items() for name in names.split()}


def public_object(name: str) -> Any:
    return getattr(import_module(f"newtonia.{MODULE_OF[name]}"), name)
