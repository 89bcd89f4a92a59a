"""Trails: a short history of positions and velocities, drawn as smooth curves."""

import copy
import math

import numpy as np

from newtonia.components.frames import period_around
from newtonia.components.looks import Trail
from newtonia.components.motion import Position, Velocity
from newtonia.core.jit import Floats, Ints, Table
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.paint.shapes import Finish
from newtonia.view.reference_frame import AT_REST, ReferenceFrame
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import FAINT, mixed
from newtonia.view.tolerances import (
    ALL_SAMPLES,
    FEW,
    FLATNESS,
    LEAST_SAMPLES,
    MOST_PIECES,
    MOST_SAMPLES,
    MOST_TRAILS,
)

NEW_SAMPLE_CHANGE = 0.2  # of a velocity; a cubic follows a circle through this turn to 1e-5
SLOWEST_DRIFT = 1e-3  # of a body's own speed; a slower relative motion is held to this instead
AT_ANCHOR = 1e-6  # of the frame's own speed; in a turning frame, a slower body is at rest
LONGEST_GAP = 0.25  # seconds of watching between samples
KINK = 0.7  # the cosine of a turn between samples that counts as a bounce


class Trails:
    """Samples share their times, so any trail can be seen from any other body that is tracked.

    They are in the reference frame of their own moment, and are drawn in that of the present.
    """

    def __init__(self) -> None:
        self.ids: Ints = np.zeros(0, np.int64)
        self.times: Floats = np.zeros(0)
        self.states: Table = np.zeros((0, 0, 6))  # (sample, body, position and velocity)
        self.count = self.chosen_id = 0
        self.reference = AT_REST
        self.period = math.inf  # the shortest length after which space wraps round

    def ride(self, reference: ReferenceFrame) -> None:
        """What was seen from another frame is of no use."""
        if reference.ids != self.reference.ids:
            self.count = 0
        self.reference = reference

    def read(self, world: World, rows: Ints) -> Table:
        store = simulation_of(world).store
        return self.reference.states(store.values(Position)[rows], store.values(Velocity)[rows])

    def least_speed(self, state: Table) -> float:
        """Rounding leaves a body that is at rest in a moving frame with less than this."""
        if not self.reference.ids:
            return 0.0
        carried = np.abs(self.reference.spin).max() * np.abs(state[:, :3]).max()
        return AT_ANCHOR * float(carried + np.abs(self.reference.velocity).max())

    def copy(self, until: float) -> "Trails":
        """With little room to spare. Copies of few sizes leave no gaps in the heap."""
        twin = copy.copy(self)
        twin.count = int(np.searchsorted(self.times[: self.count], until, "right"))
        room = 1 << twin.count.bit_length()
        twin.times = self.times[:room].copy()
        twin.states = self.states[:room].copy()
        return twin

    def track(self, world: World, everyone: bool, chosen_id: int) -> Ints:
        """Choose the bodies to keep a history of, and give their rows."""
        store = simulation_of(world).store
        self.chosen_id = chosen_id
        placed = store.mask(Position)
        ids = store.columns.ids[: len(placed)]
        wanted = store.mask(Position, Trail)
        if everyone or np.count_nonzero(placed) <= FEW:
            wanted |= placed & (np.cumsum(placed) <= MOST_TRAILS - np.count_nonzero(wanted))
        wanted[np.flatnonzero(wanted)[MOST_TRAILS:]] = False
        rows = np.flatnonzero(wanted | (placed & (ids == chosen_id)))
        if len(self.times) != room_for(len(rows)) or not np.array_equal(ids[rows], self.ids):
            self.rearrange(ids[rows])
        return rows

    def rearrange(self, ids: Ints) -> None:
        room = room_for(len(ids))
        recent = slice(max(0, self.count - room + 1), self.count)
        self.count = recent.stop - recent.start
        times = np.zeros(room)
        states = np.full((room, len(ids), 6), np.nan)
        _, new, old = np.intersect1d(ids, self.ids, return_indices=True)
        times[: self.count] = self.times[recent]
        states[: self.count, new] = self.states[recent, old]
        self.ids = ids
        self.times = times
        self.states = states

    def sample(self, world: World, rows: Ints, playback_speed: float) -> None:
        """Add the present. It replaces the last sample while that adds little to the one before."""
        if not len(rows):
            return
        lengths = period_around(simulation_of(world).store.entity_at(rows[0]))
        state = self.read(world, rows)
        self.period = min(filter(None, lengths), default=math.inf)
        repeated = self.count and world.time <= self.times[self.count - 1]
        if repeated or (self.count > 1 and self.adds_little(world.time, state, playback_speed)):
            self.count -= 1
        self.append(world.time, state)

    def cut(self) -> None:
        """Keep the last sample, since the bodies are about to be put elsewhere."""
        last = self.count - 1
        if last == 0 or (last > 0 and self.times[last] > self.times[last - 1]):
            self.append(float(self.times[last]), self.states[last].copy())

    def append(self, time: float, state: Table) -> None:
        if self.count == len(self.times):
            dropped = self.count // 16
            self.count -= dropped
            self.times[: self.count] = self.times[dropped:]
            self.states[: self.count] = self.states[dropped:]
        self.times[self.count] = time
        self.states[self.count] = state
        self.count += 1

    def adds_little(self, time: float, state: Table, playback_speed: float) -> bool:
        earlier = self.states[self.count - 2]
        gap = time - self.times[self.count - 2]
        # A moon turns little as the Sun sees it, but its trail may be wanted as its planet does.
        viewers = slice(None) if len(state) <= FEW else self.ids == self.chosen_id
        before, now = (
            each[:, None, 3:] - np.vstack([np.zeros(3), each[viewers, 3:]])
            for each in (earlier, state)
        )
        floor = SLOWEST_DRIFT**2 * np.square(before[:, :1]).sum(axis=2)
        allowed = NEW_SAMPLE_CHANGE**2 * np.maximum(np.square(before).sum(axis=2), floor)
        least = self.least_speed(state) ** 2
        steady = (np.square(now - before).sum(axis=2) <= allowed + least).all(axis=1)
        moved = state[:, :3] - earlier[:, :3]  # a rule may move a body without any velocity
        unexplained = moved - gap * (state[:, 3:] + earlier[:, 3:]) / 2
        slack = NEW_SAMPLE_CHANGE**2 * dot(moved, moved) + least * gap**2
        steady &= dot(unexplained, unexplained) <= np.minimum(slack, (self.period / 2) ** 2)
        return bool(gap < LONGEST_GAP * playback_speed and steady.all())

    def curves(self, first: Table, last: Table, steps: Table) -> "Curves":
        leaving = first[:, 3:] * steps
        arriving = last[:, 3:] * steps
        return Curves(first[:, :3], last[:, :3], leaving, arriving, self.period)

    def draw(self, frame: Frame, rows: Ints, shown: Ints, origin: int | None) -> None:
        """`rows` are those tracked. `shown` and `origin` are places among them."""
        if not (self.count and len(shown)):
            return
        world = frame.arrays.world
        shown = shown[np.argsort(frame.arrays.mass[rows[shown]], kind="stable")]  # moons beneath
        times = np.append(self.times[: self.count], world.time)
        states = np.concatenate([self.states[: self.count], self.read(world, rows)[None]])
        if origin is not None:
            states -= states[:, origin, None].copy()
            states[..., :3] += self.reference.from_world(frame.arrays.position[rows[origin]])
        durations = frame.arrays.values(Trail)[rows[shown], 0]
        durations = np.where(durations > 0, durations, np.inf)
        body, index = np.nonzero(
            (times[1:] > (world.time - durations)[:, None]) & (np.diff(times) > 0)
        )
        first = states[index, shown[body]]
        last = states[index + 1, shown[body]]
        steps = (times[index + 1] - times[index])[:, None]
        curves = self.curves(first, last, steps)
        begins = np.clip((world.time - durations[body] - times[index]) / steps[:, 0], 0, 1)
        starts, ends, piece, share = curves.pieces(body, begins, frame.camera.scale)
        ages = world.time - times[index[piece]] - share * steps[piece, 0]
        starts, ends = map(self.reference.to_world, (starts, ends))
        draw_pieces(frame, rows[shown], body[piece], starts, ends, ages, durations)

    def draw_faintly(self, frame: Frame, rows: Ints) -> None:
        """As an earlier run: the paths of these bodies, and where each was at this time."""
        arrays = frame.arrays
        now = frame.arrays.world.time
        times = self.times[: self.count]
        _, kept, shown = np.intersect1d(arrays.ids[rows], self.ids, return_indices=True)
        durations = arrays.values(Trail)[rows[kept], :1]
        rows = rows[kept]
        near = np.abs(times[1:] - now) < np.where(durations > 0, durations, np.inf)
        body, index = np.nonzero(near & (np.diff(times) > 0))
        reference = frame.camera.reference
        if not len(body) or reference.ids != self.reference.ids:
            return
        first = self.states[index, shown[body]]
        last = self.states[index + 1, shown[body]]
        steps = (times[index + 1] - times[index])[:, None]
        curves = self.curves(first, last, steps)
        starts, ends, piece, _ = curves.pieces(body, np.zeros(len(body)), frame.camera.scale)
        colors = mixed(frame.theme.legible(frame.colors[rows]), frame.theme.background, FAINT)
        starts, ends = map(reference.to_world, (starts, ends))
        frame.layer.lines(starts, ends, colors[body[piece]], 1.5)
        shares = (now - times[index]) / steps[:, 0]
        if len(rows) <= FEW and len(k := np.flatnonzero((shares > 0) & (shares <= 1))):
            k = k[np.isfinite(first[k] + last[k]).all(axis=1)]
            places = frame.camera.project(reference.to_world(curves.at(k, shares[k])))
            radii = np.minimum(frame.sizes[rows[body[k]]], 9)
            frame.layer.balls(places, radii, colors[body[k]], Finish.FLAT)


def room_for(bodies: int) -> int:
    return min(MOST_SAMPLES, max(LEAST_SAMPLES, ALL_SAMPLES // max(1, bodies)))


def dot(a: Table, b: Table) -> Floats:
    products: Floats = np.einsum("ij,ij->i", a, b)
    return products


class Curves:
    """Between two samples: a cubic that matches both velocities, or at a bounce, two straight
    legs that meet where the two tangents do. `leaving` and `arriving` are velocity × interval."""

    def __init__(
        self, starts: Table, ends: Table, leaving: Table, arriving: Table, period: float = math.inf
    ) -> None:
        self.starts = starts
        self.chords = ends - starts
        self.leaving = leaving
        self.arriving = arriving
        out = dot(leaving, leaving)
        back = dot(arriving, arriving)
        chord = dot(self.chords, self.chords)
        # A body that was put somewhere else has left no path, unless it only ever moves that way.
        self.real = (chord <= 9 * np.maximum(out, back)) | (out + back == 0)
        self.real &= np.isfinite(chord) & (chord + out + back > 0)
        if math.isfinite(period):  # nor has one that came in on the other side of a periodic box
            unexplained = self.chords - (leaving + arriving) / 2
            self.real &= dot(unexplained, unexplained) < (period / 2) ** 2
        self.kinked = dot(leaving, arriving) < KINK * np.sqrt(out * back)
        change = leaving - arriving
        self.bend = np.sqrt(dot(change, change)) / 8
        self.placed = out + back == 0  # nothing tells how these bend, so each gets a piece
        self.corner = dot(self.chords - arriving, change) / np.maximum(64 * self.bend**2, 1e-300)

    def at(self, which: Ints, shares: Floats) -> Table:
        chord = self.chords[which]
        out = self.leaving[which]
        back = self.arriving[which]
        u = shares[:, None]
        offsets = u * chord + u * (1 - u) * ((1 - u) * (out - chord) - u * (back - chord))
        if len(k := np.flatnonzero(self.kinked[which])):
            corner = np.clip(self.corner[which[k], None], 0, 1) * out[k]
            second_leg = corner + (2 * u[k] - 1) * (chord[k] - corner)
            offsets[k] = np.where(u[k] < 0.5, 2 * u[k] * corner, second_leg)
        points: Table = self.starts[which] + offsets
        return points

    def pieces(self, body: Ints, begins: Floats, scale: float) -> tuple[Table, Table, Ints, Floats]:
        """Straight pieces, as many as each curve needs on screen: none, if the next can take it
        over. Gives their starts, their ends, their curves, and how far along those they end."""
        real = np.flatnonzero(self.real)
        opens = (np.diff(real, prepend=-2) > 1) | (np.diff(body[real], prepend=-1) != 0)
        lengths = np.sqrt(dot(self.chords[real], self.chords[real]))
        needs = np.minimum(np.sqrt(self.bend[real] * scale / FLATNESS) + lengths * scale / 40, 24)
        needs *= min(1.0, MOST_PIECES / (needs.sum() + 1))
        counts = np.diff(np.cumsum(needs).astype(int), prepend=0)
        sharp = self.kinked[real] & (self.bend[real] * scale > FLATNESS)
        counts = np.maximum(counts, opens | np.roll(opens | sharp, -1) | self.placed[real])
        counts[sharp] = 2
        which = np.repeat(real, counts)
        first = np.cumsum(counts) - counts
        shares = (np.arange(len(which)) + 1 - np.repeat(first, counts)) / np.repeat(counts, counts)
        shares = np.maximum(shares, begins[which])
        ends = self.at(which, shares)
        starts = np.roll(ends, 1, axis=0)
        starts[first[opens]] = self.at(real[opens], begins[real[opens]])
        return starts, ends, which, shares


def faded(
    frame: Frame, rows: Ints, body: Ints, worn: Floats, lasting: Floats
) -> tuple[Table, Floats]:
    """Older pieces are thinner and paler. A trail of limited duration fades right out."""
    fading = 0.1 + np.where(np.isfinite(lasting), 0.8, 0.35)[body] * worn
    colors = mixed(frame.theme.legible(frame.colors[rows])[body], frame.theme.background, fading)
    return colors, (2.6 if len(rows) <= FEW else 1.5) * (1 - 0.45 * worn)


def draw_pieces(
    frame: Frame, rows: Ints, body: Ints, starts: Table, ends: Table, ages: Floats, lasting: Floats
) -> None:
    oldest = np.zeros(len(rows))
    np.maximum.at(oldest, body, ages)
    limited = np.isfinite(lasting)
    worn = np.clip(ages / np.maximum(np.where(limited, lasting, oldest), 1e-300)[body], 0, 1)
    colors, widths = faded(frame, rows, body, worn, lasting)
    if frame.camera.three_d:  # stop at the body's surface, or the end would lie over its near side
        centres = frame.arrays.position[rows[body]]
        reach = 0.8 * frame.arrays.reach[rows[body]]
        first, last = (np.sqrt(dot(p - centres, p - centres)) - reach for p in (starts, ends))
        enters = np.flatnonzero((first > 0) & (last < 0))
        share = first[enters] / (first[enters] - last[enters])
        ends[enters] = starts[enters] + share[:, None] * (ends[enters] - starts[enters])
        outside = (first > 0) | (last >= 0)
        starts, ends, colors, widths = (part[outside] for part in (starts, ends, colors, widths))
    frame.layer.lines(starts, ends, colors, widths)
