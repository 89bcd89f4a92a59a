"""The arrow of each `Push`, which starts where it acts."""

import contextlib
import math

import numpy as np

from newtonia.components.frames import CENTRE, rotation_of, world_point
from newtonia.components.pushes import Push
from newtonia.core.base.checks import vector
from newtonia.core.jit import Floats
from newtonia.view.scene.arrows import SHORTEST_LABELLED, Arrows, draw_arrows, label, subjects
from newtonia.view.scene.frame import Frame
from newtonia.view.tolerances import MOST_DIAGRAMS, MOST_VELOCITIES


def draw_pushes(
    frame: Frame, arrows: Arrows, has_diagrams: bool, chosen: int | None, seconds: float
) -> None:
    """Apart from those on the bodies whose free-body diagrams show them already."""
    arrays = frame.arrays
    rows = np.flatnonzero(arrays.has(Push))[:MOST_VELOCITIES]
    if not len(rows):
        return
    pushes = [arrays.entity(row)[Push] for row in rows.tolist()]
    forces = np.array([force_of(push, arrays.world.time) for push in pushes])
    spans = arrows.push.pixels(frame, rows, forces, seconds)
    in_diagrams = subjects(frame, chosen, MOST_DIAGRAMS) if has_diagrams else ()
    color = arrows.color_of(frame, "Push")
    for row, push, force, span in zip(rows.tolist(), pushes, forces, spans, strict=True):
        body = arrays.store.row_of(push.body)
        if body in in_diagrams or not frame.in_view(body):
            continue
        tail = frame.camera.project(np.array(world_point(push.body, push.at or CENTRE)))[:2]
        draw_arrows(frame.sheet, tail[None], span[None], color)
        if len(rows) <= MOST_DIAGRAMS and math.hypot(*span) > SHORTEST_LABELLED:
            text = frame.measures.force(math.hypot(*force))
            label(frame, (row, "Push"), text, tail, span, color)


def force_of(push: Push, time: float) -> Floats:
    """In the world's frame. If its function fails, the run says so, and there is no arrow."""
    force = CENTRE
    with contextlib.suppress(Exception):
        force = vector(push.force(time) if callable(push.force) else push.force, "")
    return rotation_of(push.body if push.turns else None) @ force
