"""`trailing_zeros`: the place of a whole number's lowest bit, which takes one instruction."""


def trailing_zeros(bits: int) -> int:
    """Of a number that is not zero."""
    return int(bits & -bits).bit_length() - 1
