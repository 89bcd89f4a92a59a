"""Greedy colouring of the contact graph. No two contacts of one colour share a body that moves, so
a sweep can take a whole block of them at once, one in each lane.

Blocks are laid out for a batch of contacts at a time. A sweep then works through a pile from one
end, and finds its bodies still in the processor's cache.
"""

from newtonia.core.jit import Ints, Record, kernel, reserve
from newtonia.core.jit.bits import trailing_zeros
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import unsigned

COLOURS = 52  # a body that has used them all gets a block for each further contact
BATCH = 512


class Colouring(Record):
    taken: Ints  # for each body, a bit for each colour that it has a contact of

    # The batch in hand.
    members: Ints = Record.blank()
    count: int = 0
    sizes: Ints  # of each colour, and then of the rest
    place: Ints  # where the next contact of each goes, counted in lanes


@kernel(inline=True)
def clear_colours(colouring: Colouring, bodies: Ints) -> None:
    for i in bodies:
        colouring.taken[unsigned(i)] = 0
    clear_batch(colouring)


@kernel(inline=True)
def clear_batch(colouring: Colouring) -> None:
    colouring.count = 0
    for colour in range(COLOURS + 1):
        colouring.sizes[colour] = 0


@kernel(inline=True)
def add_to_batch(colouring: Colouring, contact: int, a: int, b: int) -> int:
    """Gives the first colour that neither body has. Name a body twice if the other never moves."""
    k = colouring.count
    reserve(colouring, "members", k + 1)
    colouring.members[unsigned(k)], colouring.count = contact, k + 1
    taken = colouring.taken
    used = taken[a] | taken[b]
    bit = (used + 1) & ~used  # the lowest that is clear
    taken[a] |= bit & ((1 << COLOURS) - 1)
    taken[b] |= bit & ((1 << COLOURS) - 1)
    colour = trailing_zeros(bit)
    colouring.sizes[unsigned(colour)] += 1
    return colour


@kernel(inline=True)
def lay_out(colouring: Colouring, blocks: int) -> int:
    """Give each colour whole blocks, after so many others. Gives how many there then are."""
    for colour in range(COLOURS + 1):
        size, colouring.place[colour] = int(colouring.sizes[colour]), blocks * WIDTH
        blocks += (size + WIDTH - 1) // WIDTH if colour < COLOURS else size
    return blocks


@kernel(inline=True)
def take_place(colouring: Colouring, colour: int) -> int:
    place = int(colouring.place[unsigned(colour)])
    colouring.place[unsigned(colour)] += 1 if colour < COLOURS else WIDTH
    return place
