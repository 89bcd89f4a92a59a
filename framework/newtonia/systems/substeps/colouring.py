"""Greedy colouring of the contact graph. No two manifolds of one colour share a body that moves, so
a sweep can take a whole block of them at once, one in each lane.

Blocks are laid out for a batch of manifolds at a time. A sweep then works through a pile from one
end, and finds its bodies still in the processor's cache.
"""

from newtonia.core.jit import Ints, Record, kernel
from newtonia.core.jit.bits import trailing_zeros
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.numerics.vectors import unsigned

COLOURS = 52  # a body that has used them all gets a block for each further manifold
BATCH = 512


class Colouring(Record):
    taken: Ints = Record.blank()  # for each body, a bit for each colour that it has in this batch
    sizes: Ints = Record.blank()  # of each colour, and then of the rest
    place: Ints = Record.blank()  # where the next manifold of each goes, counted in lanes
    used: int = 0  # so many colours have any


@kernel(inline=True)
def take_colour(colouring: Colouring, a: int, b: int) -> int:
    """The first that neither body has. Name a body twice if the other never moves."""
    taken = colouring.taken
    used = taken[unsigned(a)] | taken[unsigned(b)]
    bit = (used + 1) & ~used  # the lowest that is clear
    taken[unsigned(a)] |= bit & ((1 << COLOURS) - 1)
    taken[unsigned(b)] |= bit & ((1 << COLOURS) - 1)
    colour = trailing_zeros(bit)
    colouring.sizes[unsigned(colour)] += 1
    colouring.used = max(colouring.used, colour + 1)
    return colour


@kernel(inline=True)
def lay_out(colouring: Colouring, blocks: int) -> int:
    """Give each colour whole blocks, after so many others. Gives how many there then are."""
    for colour in range(colouring.used):
        size = int(colouring.sizes[colour])
        colouring.sizes[colour] = 0
        colouring.place[colour] = blocks * WIDTH
        blocks += (size + WIDTH - 1) // WIDTH if colour < COLOURS else size
    colouring.used = 0
    return blocks


@kernel(inline=True)
def take_place(colouring: Colouring, colour: int) -> int:
    place = int(colouring.place[unsigned(colour)])
    colouring.place[unsigned(colour)] += 1 if colour < COLOURS else WIDTH
    return place
