"""Which layers pass through each other."""

import difflib
from collections.abc import Collection

import numpy as np

from newtonia.components.layers import Layer
from newtonia.core.base.errors import SceneError, suggestion
from newtonia.core.jit import Ints, IntTable, Record, kernel
from newtonia.core.plan.plan import Plan


class Layers(Record):
    """Each different `Layer` has a number, and a body with none has zero."""

    number: Ints = Record.blank()  # for each row; empty if no body has one
    passes: IntTable = Record.blank()


@kernel(inline=True)
def pass_through(layers: Layers, a: int, b: int) -> bool:
    return len(layers.number) > 0 and bool(layers.passes[layers.number[a], layers.number[b]])


def read_layers(plan: Plan) -> Layers:
    """For `plan.shared`."""
    layers = Layers()
    known: dict[tuple[str | None, tuple[str, ...]], int] = {(None, ()): 0}

    def load(rows: Collection[int]) -> bool:
        """Gives whether most of the layers that it knows are still in use."""
        has_one = plan.has(Layer)
        for row in rows:
            layer = plan.entity(row)[Layer] if has_one[row] else None
            key = (layer.name, tuple(layer.ignores)) if layer else (None, ())
            layers.number[row] = known.setdefault(key, len(known))
        if len(known) > len(layers.passes):
            layers.passes = passing_table(list(known))
        return len(known) < 64 + 2 * int(has_one.sum())

    if len(rows := plan.rows(Layer)):
        layers.number = np.zeros(len(plan.state.ids), np.int64)
        load(rows.tolist())
        plan.upkeep.reload([Layer], load)
        if plan.state.time == 0:
            require_known_names(plan, list(known)[1:])
    return layers


def passing_table(layers: list[tuple[str | None, tuple[str, ...]]]) -> IntTable:
    names = {name: k for k, name in enumerate(dict.fromkeys(name for name, _ in layers))}
    ignores_name = np.zeros((len(layers), len(names)), np.int64)
    for k, (_, ignored) in enumerate(layers):
        ignores_name[k, [names[name] for name in ignored if name in names]] = 1
    ignores: IntTable = ignores_name[:, [names[name] for name, _ in layers]]
    return ignores | ignores.T


def require_known_names(plan: Plan, layers: list[tuple[str | None, tuple[str, ...]]]) -> None:
    """A rule may yet spawn a layer, so with one, only what looks misspelt is refused."""
    names = {str(name) for name, _ in layers}
    for name, ignored in layers:
        for unknown in sorted(set(ignored) - names):
            if plan.is_complete or difflib.get_close_matches(unknown, names, cutoff=0.85):
                raise SceneError(
                    f"The layer {name!r} ignores {unknown!r}, but no body has that layer. "
                    f"{suggestion(unknown, sorted(names))} If its bodies come later, first spawn "
                    f"an entity that has only Layer({unknown!r})."
                )
