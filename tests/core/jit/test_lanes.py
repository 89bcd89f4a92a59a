"""Each lane is computed as NumPy computes a lone number."""

import numpy as np
import pytest

from newtonia.core.jit import as_python, kernel, structs
from newtonia.core.jit.bits import trailing_zeros
from newtonia.core.jit.blocks import INDICES, NUMBERS, Block, gather, scatter
from newtonia.core.jit.lanes import every, lanes_of, larger, smaller, where_positive

BLOCK = structs(place=INDICES, a=NUMBERS, b=NUMBERS, out=NUMBERS).dtype
ITEM = structs(**dict.fromkeys(("p", "q", "r", "s", "spare"), "f8")).dtype


@kernel
def mix(blocks):
    c = Block(blocks[0])
    c.out = where_positive(c.a, larger(c.a, c.b) / c.b, 2.0 - smaller(-c.a, c.b) * c.b)
    c.out += every(0.5) + lanes_of(c.a[3], c.a[2], 1.0, c.b[0])


@kernel
def roll_fields(items, blocks):
    p, q, r, s = gather(items, blocks[0].place, 0)
    scatter(items, blocks[0].place, 0, (q, r, s, p + Block(blocks[0]).a))


def sample_block():
    blocks = np.zeros(1, BLOCK)
    blocks["a"], blocks["b"] = (0.3, -0.7, 0.0, 1.9), (0.9, 0.2, -1.3, -0.1)
    blocks["place"] = 5, 0, 3, 2
    return blocks


@pytest.mark.parametrize("how", [lambda function: function, as_python], ids=["compiled", "plain"])
class TestLanes:
    def test_arithmetic(self, how):
        blocks = sample_block()
        how(mix)(blocks)
        a, b = blocks["a"][0], blocks["b"][0]
        chosen = np.where(a > 0, np.maximum(a, b) / b, 2 - np.minimum(-a, b) * b)
        assert (blocks["out"][0] == chosen + (0.5 + np.array([a[3], a[2], 1, b[0]]))).all()

    def test_only_the_first_four_numbers_of_the_named_items_move(self, how):
        numbers, blocks = np.arange(30.0).reshape(6, 5), sample_block()
        expected, named = numbers.copy(), blocks["place"][0]
        expected[named, :4] = np.roll(numbers[named, :4], -1, axis=1)
        expected[named, 3] += blocks["a"][0]
        how(roll_fields)(numbers.reshape(-1).view(ITEM), blocks)
        assert (numbers == expected).all()

    def test_trailing_zeros(self, how):
        count = how(kernel(lambda bits: trailing_zeros(bits)))
        assert [count(5 << k) for k in (0, 1, 31, 52)] == [0, 1, 31, 52]
