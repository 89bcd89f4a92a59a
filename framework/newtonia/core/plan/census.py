"""Keeping a plan's flags and lists of rows up to date, as entities and components come and go.

Entities with the same kinds of component, of those that matter to the plan, are a class. They have
the same flags, so a row that changes takes those of its new class. The plan must be made again only
for the first or the last of a class, or for a row that is pinned: one that stands in some table.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from newtonia.core.ecs.columns import Columns
from newtonia.core.jit import Flags, Hook, Ints, Record, call, kernel, prepared
from newtonia.core.plan.state import State, stale_rows

# The class of a row that nothing acts on, and one that is not in the plan.
NOTHING = 0
UNKNOWN = -1
# What the kernels give for each list or census.
RESIZED = 1.0
OUTDATED = 1e6


class Classes(Record):
    archetype: Ints  # the store's, for each row
    pinned: Flags
    of_archetype: Ints = Record.blank()
    of_row: Ints = Record.blank()
    members: Ints = Record.blank()  # of each class, apart from the pinned ones
    update_masks: Hook = Record.blank()


class Mask(Record):
    classes: Classes
    flags: Flags
    of_class: Flags = Record.blank()
    rows: Ints = Record.blank()  # the first `count` are those flagged, if they are listed at all
    count: int = 0
    threshold: int = 0  # if not zero, the plan depends on whether the count is above this


@kernel
def take_census(classes: Classes, state: State) -> float:
    for i in stale_rows(state):
        new = classes.of_archetype[classes.archetype[i]]
        if classes.pinned[i] or new == UNKNOWN:
            return OUTDATED
        classes.members[classes.of_row[i]] -= 1
        classes.members[new] += 1
        classes.of_row[i] = new
    for k in range(NOTHING + 1, len(classes.members)):
        if classes.members[k] == 0:
            return OUTDATED
    return call(classes.update_masks, state)


@kernel
def update_mask(mask: Mask, state: State) -> float:
    first = len(state.ids)
    for i in stale_rows(state):
        flag = mask.of_class[mask.classes.of_row[i]]
        if flag != mask.flags[i]:
            mask.flags[i] = flag
            first = min(first, i)
    if first == len(state.ids) or len(mask.rows) == 0:
        return 0.0
    was_above = mask.count > mask.threshold
    list_from(mask, first, len(state.ids))
    return OUTDATED if mask.threshold and was_above != (mask.count > mask.threshold) else RESIZED


@kernel(inline=True)
def list_from(mask: Mask, first: int, stop: int) -> None:
    count = mask.count
    while count and mask.rows[count - 1] >= first:
        count -= 1
    for i in range(first, stop):
        mask.rows[count] = i
        count += mask.flags[i]
    mask.count = count


class Census:
    """It does nothing in a world that is not roomy, where any such change makes a new plan."""

    def __init__(self, columns: Columns, state: State, matters: Callable[[type], bool]) -> None:
        self.columns = columns
        self.state = state
        self.matters = matters
        count = len(state.ids)
        self.classes = Classes(
            archetype=columns.archetype[:count], pinned=np.zeros(count, np.bool_)
        )
        self.masks: list[tuple[Mask, bool]] = []
        self.lists: list[tuple[Mask, Record, str]] = []
        self.numbers: dict[frozenset[type], int] = {frozenset(): NOTHING}

    def keep_flags(self, flags: Flags, if_vacant: bool = False) -> Flags:
        """Keep this very array up to date, and give it back."""
        if self.state.is_roomy:
            self.masks.append((Mask(classes=self.classes, flags=flags), if_vacant))
        return flags

    def keep_rows(self, record: Record, field: str, flags: Flags, if_vacant: bool = False) -> None:
        """Keep the record's field as the list of the rows that have the flag."""
        setattr(record, field, flags.nonzero()[0])
        if self.state.is_roomy:
            mask = self.listed(flags, if_vacant)
            self.lists.append((mask, record, field))
            setattr(record, field, mask.rows[: mask.count])

    def are_more(self, flags: Flags, count: int) -> bool:
        """Whether more rows have the flag. If that ceases to be so, the plan is made again."""
        if self.state.is_roomy:
            self.listed(flags, False).threshold = count
        return int(np.count_nonzero(flags)) > count

    def listed(self, flags: Flags, if_vacant: bool) -> Mask:
        rows = flags.nonzero()[0]
        mask = Mask(classes=self.classes, flags=flags.copy(), count=len(rows))
        mask.rows = np.zeros(len(flags) + 1, np.int64)
        mask.rows[: len(rows)] = rows
        self.masks.append((mask, if_vacant))
        return mask

    def finish(self) -> None:
        """Once all flags are set, and all rows pinned that will be."""
        if not self.state.is_roomy:
            return
        classes = self.classes
        free = np.flatnonzero(~classes.pinned)
        example = np.full(len(self.columns.kinds), UNKNOWN)
        example[classes.archetype[free]] = free
        examples = [0]
        for archetype in np.flatnonzero(example != UNKNOWN).tolist():
            if (key := self.key_of(archetype)) not in self.numbers:
                self.numbers[key] = len(examples)
                examples.append(example[archetype])
        self.learn_archetypes()
        classes.of_row = classes.of_archetype[classes.archetype]
        classes.members = np.bincount(classes.of_row[free], minlength=len(examples))
        for mask, if_vacant in self.masks:
            mask.of_class = mask.flags[examples]
            mask.of_class[NOTHING] = if_vacant
        hooks = (Hook.bind(update_mask, mask, self.state) for mask, _ in self.masks)
        classes.update_masks = Hook.chain(hooks)
        self.count = partial(prepared(take_census, classes, self.state), classes, self.state)

    def key_of(self, archetype: int) -> frozenset[type]:
        return frozenset(filter(self.matters, self.columns.kinds[archetype]))

    def learn_archetypes(self) -> None:
        known = self.classes.of_archetype.tolist()
        keys = map(self.key_of, range(len(known), len(self.columns.kinds)))
        self.classes.of_archetype = np.array(
            known + [self.numbers.get(key, UNKNOWN) for key in keys]
        )

    def take(self) -> bool:
        """Of the state's stale rows. Gives whether the plan still holds."""
        if len(self.classes.of_archetype) < len(self.columns.kinds):
            self.learn_archetypes()
        outcome = self.count()
        for mask, record, field in self.lists if outcome else ():
            if len(getattr(record, field)) != mask.count:
                setattr(record, field, mask.rows[: mask.count])
        return bool(outcome < OUTDATED)
