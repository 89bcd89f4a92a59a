"""Warnings about scenes that run, but probably not as their author meant."""

from collections.abc import Iterator
from typing import Any

from newtonia.core.ecs.spec import spec_of
from newtonia.core.plan.base_system import BaseSystem, is_rule
from newtonia.core.plan.plan import Plan

FIXED_BUT_MOVING = (
    "{} is Fixed, so its velocity is ignored. To keep it moving, give it Driven() instead."
)


def scene_warnings(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each warning as a key that stays the same when entities change, and its text."""
    store = plan.store
    has_rules = any(map(is_rule, plan.systems))
    for kind in list(store.columns):
        needed = getattr(kind, "_needs", None) or (not has_rules and force_that_needs(kind))
        if needed and kind not in plan.handled and (mask := store.mask(kind)).any():
            yield (
                f"needs {needed}",
                f"{store.entity_at(int(mask.argmax()))} has {kind.__name__}, but the world has "
                f"no {needed} to act on it. Add one: World(..., {needed}(...)).",
            )
        if own := getattr(kind, "_warnings", None):
            yield from own_warnings(plan, kind, own)
    has = store.role_mask
    is_link = plan.has_any(*(kind for kind in store.columns if hasattr(kind, "_is_link")))
    for mask, text in (
        (
            has("mass") & ~has("velocity") & ~has("fixed") & ~is_link,
            "has a Mass but no Velocity, so it will not move. Add Velocity(0, 0), or Fixed().",
        ),
        (
            has("velocity") & ~has("position") & ~is_link,
            "has a Velocity but no Position, so it will not move. Add a Position.",
        ),
        (
            has("angular_velocity") & ~has("inertia") & ~has("driven"),
            "has an AngularVelocity but no Inertia, so it will not spin. Add an Inertia.",
        ),
    ):
        if mask.any():
            yield text, f"{store.entity_at(int(mask.argmax()))} {text}"
    for text in plan.warnings:
        yield text, text


def own_warnings(plan: Plan, kind: type, find: Any) -> list[tuple[str, str]]:
    """Until it has been given, an edit that calls for one makes a new plan."""
    key = f"about {kind.__name__}"
    if kind in plan.upkeep.loaders:
        plan.upkeep.reload([kind], lambda _: key in plan.warned or not any(find(plan)))
    return [(key, text) for text in find(plan)]


def force_that_needs(kind: type) -> str | None:
    """For a plugin's component, the name of a force that was written for it."""
    if spec_of(kind) is None or kind.__module__.startswith("newtonia."):
        return None
    waiting = [BaseSystem]
    while waiting:
        system = waiting.pop()
        required = getattr(system, "requires", ())
        if isinstance(required, tuple | list) and kind in required:
            return system.__name__
        waiting += system.__subclasses__()
    return None
