"""Compiling a user's `@compiled` method, and making the hook by which the loop calls it."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np
from numba import types

from newtonia.core.base.errors import BadInputInRun
from newtonia.core.jit import Floats, Hook, Ints, Record, Shape, call
from newtonia.core.jit.native.records import array_type
from newtonia.core.plan.plan import Plan
from newtonia.systems.user_forces.bodies import Bodies, Selection
from newtonia.systems.user_forces.compiling import arguments_and_results
from newtonia.systems.user_forces.compiling.capture import Capture, Members
from newtonia.systems.user_forces.compiling.error_messages import (
    describe_assignment,
    describe_failure,
)
from newtonia.systems.user_forces.compiling.proxies import arrays_in, hint_for, mirror
from newtonia.systems.user_forces.compiling.rate_results import store_for
from newtonia.systems.user_forces.pairs import Batch
from newtonia.systems.user_forces.python_calls import label
from newtonia.systems.user_forces.results import Slots
from newtonia.systems.user_forces.tolerances import MOST_QUIET_RECOMPILES

# By whether it is a pair's, the method's name, and the number of axes that it returns.
STORES: dict[tuple[bool, str, int], Callable[..., bool]] = {
    (False, "force", 2): arguments_and_results.store_forces,
    (False, "torque", 2): arguments_and_results.store_torques,
    (False, "potential", 1): arguments_and_results.store_each,
    (False, "potential", 0): arguments_and_results.store_total,
    (False, "error", 1): arguments_and_results.store_each,
    (False, "error", 2): arguments_and_results.store_table,
    (False, "gradient", 2): arguments_and_results.store_gradients,
    (False, "gradient", 3): arguments_and_results.store_stacked_gradients,
    (False, "tension", 1): arguments_and_results.store_each,
    (False, "tension", 0): arguments_and_results.store_alike,
    (True, "force", 1): arguments_and_results.store_each,
    (True, "force", 0): arguments_and_results.store_alike,
    (True, "potential", 1): arguments_and_results.store_each,
}
VERSIONS: defaultdict[tuple[type, str], set[Members]] = defaultdict(set)


class Failure(NamedTuple):
    error: Exception


def bind_compiled(
    system: object,
    method: str,
    selection: Selection,
    out: Floats,
    plain: Callable[[], None],
    batch: Batch | None = None,
    slots: Slots = (),
    sides: tuple[Selection, ...] = (),
) -> Hook:
    """A hook that fills `out` as `plain` does. For a pair force, `batch` says which pairs. For a
    link's constraint, `sides` are its two ends."""
    plan = selection.plan
    name = label(system, method)
    capture = Capture(system, method, slots != ())
    watch(plan, system, method, capture)
    if problem := describe_assignment(name, capture.codes):
        return refusal(plan, plain, problem)
    arrays = arrays_of(selection, capture.names)
    if batch is None:
        if "pairs" in capture.names and "position" in selection.own:
            arrays |= {"position": selection.bodies.position, "_close_pairs": selection.close_pairs}
        arguments = {"bodies": mirror_bodies(arrays, capture.names)}
        fetch = []
        for key, side in zip("ab", sides, strict=False):
            arguments[key] = mirror_bodies(arrays_of(side, capture.names), capture.names)
    else:
        a, fetch_a = mirror_side(plan, arrays, capture.names, batch, batch.first)
        b, fetch_b = mirror_side(plan, arrays, capture.names, batch, batch.second)
        arguments = {"a": a, "b": b, "batch": batch}
        fetch = fetch_a + fetch_b
    # `k=2` and `k=2.5` share a kernel, unless the text needs its whole numbers whole.
    for keep_whole in (False, True):
        numbers = {key: as_field(value, keep_whole) for key, value in capture.numbers.items()}
        parts: dict[str, Any] = {"system": mirror("self", numbers, capture.members), **arguments}
        kinds: Any = tuple((key, type(part)) for key, part in parts.items())
        data = call_class(out.ndim, kinds)
        entry = compile_entry(data, method, slots)
        if not isinstance(entry, Failure):
            record = data(out=out, plain=Hook.python(plain, plan.state), **parts)
            update = functools.partial(renew, parts["system"], system, numbers, keep_whole)
            plan.upkeep.follow_settings(system, (), update)
            return Hook.chain([*fetch, plan.bind(entry, record)])
    return refusal(plan, plain, describe_failure(name, entry.error, capture.codes))


def arrays_of(selection: Selection, mentioned: set[str]) -> dict[str, Any]:
    names = sorted(mentioned.intersection(selection.offered()))
    return {"_rows": selection.rows} | {name: getattr(selection.bodies, name) for name in names}


def renew(mirrored: Record, system: object, numbers: dict[str, Any], keep_whole: bool) -> bool:
    """Hand the system's present numbers to its kernel, if they are of the types that it knows."""
    for name, old in numbers.items():
        new = as_field(getattr(system, name), keep_whole)
        if hint_for(new, False) != hint_for(old, False):
            return False
        setattr(mirrored, f"its_{name}", new)
    return True


def watch(plan: Plan, system: object, method: str, capture: Capture) -> None:
    plan.watches.append(capture.changed)
    versions = VERSIONS[type(system), method]
    if capture.members not in versions:
        versions.add(capture.members)
        if len(versions) == MOST_QUIET_RECOMPILES + 1:
            plan.warnings.append(
                f"{label(system, method)} is compiled anew whenever a global that it reads "
                "changes, which is slow. Make that number a field of the force."
            )


def refusal(plan: Plan, plain: Callable[[], None], problem: str) -> Hook:
    def refuse() -> None:
        plain()  # if the text is wrong even as plain Python, that is the thing to hear
        raise BadInputInRun(problem)

    return Hook.python(refuse, plan.state)


def as_field(value: Any, keep_whole: bool) -> Any:
    array = np.asarray(value)
    if array.dtype.kind != "b":
        array = array.astype(np.int64 if keep_whole and array.dtype.kind in "iu" else float)
    return array if array.ndim else array.item()


def mirror_bodies(
    arrays: dict[str, Any], names: set[str], stand_in: Callable[[Any], Any] = np.asarray
) -> Record:
    fields = {}
    for name, value in arrays.items():
        if isinstance(value, Bodies):
            parts = {key: part for key, part in vars(value).items() if key in names}
            fields[name] = mirror_bodies({"_rows": arrays["_rows"], **parts}, names, stand_in)
        elif isinstance(value, Record):
            fields[name] = value
        elif value.dtype.kind in "fib":
            fields[name] = stand_in(value)
    return mirror("bodies", fields)


def mirror_side(
    plan: Plan, arrays: dict[str, Any], names: set[str], batch: Batch, rows: Ints
) -> tuple[Record, list[Hook]]:
    """`a` or `b`, and the hooks that fill it."""
    whole = mirror_bodies(arrays, names, lambda x: np.asarray(x, widest(x)))
    side = mirror_bodies(arrays, names, lambda x: np.zeros((len(rows), *x.shape[1:]), widest(x)))
    hooks = []
    for (source, _), (target, length) in zip(arrays_in(whole), arrays_in(side), strict=True):
        source = source.reshape(len(source), -1)
        target = target.reshape(len(target), -1)
        kind = take_class(source)
        take = kind(source=source, target=target, rows=rows, length=length, batch=batch)
        hooks.append(plan.bind(arguments_and_results.take_rows, take))
    return side, hooks


def widest(array: Any) -> Any:
    return {"f": np.float64, "i": np.int64, "b": np.bool_}[array.dtype.kind]


def take_class(source: Any) -> Any:
    kinds = arguments_and_results
    floats = kinds.TakeColumn if source.shape[1] == 1 else kinds.TakeFloats
    return {"f": floats, "i": kinds.TakeInts, "b": kinds.TakeFlags}[source.dtype.kind]


@functools.cache
def call_class(axes: int, parts: tuple[tuple[str, type], ...]) -> Any:
    out = Annotated[np.ndarray, Shape("float64", (None, 3)[:axes])]
    return type("Call", (Record,), {"__annotations__": {"out": out, "plain": Hook, **dict(parts)}})


@functools.cache
def compile_entry(data: Any, name: str, slots: Slots) -> Any:
    """The kernel `(data, state)` that calls the method and stores its result, or a Failure."""
    kinds = {key: kind for key, (_, kind) in data._numba_type_.fields.items()}
    method = kinds["system"].methods[name]
    paired = "batch" in kinds
    distances = array_type(Shape("float64", (None,), readonly=True))
    sides = (kinds["a"], kinds["b"]) if "a" in kinds else ()
    rest = (*sides, distances) if paired else (*sides, kinds["bodies"], types.float64)
    signature = (kinds["system"], *rest, *map(types.Omitted, omitted(method, 1 + len(rest))))
    try:
        method.compile(signature)
    except Exception as error:
        return Failure(error)
    result = method.overloads[signature].signature.return_type
    if slots:
        if (store := store_for(result, slots)) is None:
            return Failure(TypeError("it must end in `return {...}`, with the same keys each time"))
        return numba.njit(entry_for(method, store, paired, bool(sides)), no_cfunc_wrapper=True)
    real = isinstance(getattr(result, "dtype", result), types.Float | types.Integer)
    axes = getattr(result, "ndim", 0 if isinstance(result, types.Number) else -1)
    if not real or (store := STORES.get((paired, name, axes))) is None:
        return Failure(TypeError("it must return a NumPy array of real numbers, on every path"))
    return numba.njit(entry_for(method, store, paired, bool(sides)), no_cfunc_wrapper=True)


def entry_for(
    method: Any, store: Callable[..., bool], paired: bool, has_sides: bool
) -> Callable[..., None]:
    """If the compiled form fails, the plain one runs, and fails with the user's own traceback."""

    def for_bodies(data: Any, state: Any) -> None:
        try:
            stored = store(method(data.system, data.bodies, state.time), data.out)
        except Exception:
            stored = False
        if not stored:
            call(data.plain, state)

    def for_pairs(data: Any, state: Any) -> None:
        r = data.batch.r[: data.batch.count]
        out = data.out[: data.batch.count]
        try:
            stored = store(method(data.system, data.a, data.b, r), out)
        except Exception:
            stored = False
        if not stored:
            call(data.plain, state)

    def for_links(data: Any, state: Any) -> None:
        try:
            stored = store(method(data.system, data.a, data.b, data.bodies, state.time), data.out)
        except Exception:
            stored = False
        if not stored:
            call(data.plain, state)

    return for_pairs if paired else for_links if has_sides else for_bodies


def omitted(method: Any, given: int) -> tuple[Any, ...]:
    """The defaults of the parameters beyond those that Newtonia gives."""
    extra = method.py_func.__code__.co_argcount - given
    return tuple(method.py_func.__defaults__[-extra:]) if extra > 0 else ()
