"""A kernel sees its record as it is now, although it is told that arrays cannot change one."""

from newtonia.core.jit import Ints, Record, kernel, reserve


class Stack(Record):
    items: Ints = Record.blank()
    count: int = 0


@kernel
def push_squares(stack, same, count):
    for _ in range(count):
        reserve(stack, "items", stack.count + 1)
        stack.items[stack.count] = stack.count**2
        same.count += 1


def test_a_loop_sees_an_array_grow_and_a_field_change_under_another_name():
    stack = Stack()
    push_squares(stack, stack, 100)
    assert stack.items[: stack.count].tolist() == [k**2 for k in range(100)]


def test_an_array_that_grows_starts_on_a_cache_line():
    stack = Stack()
    for power in range(12):
        reserve(stack, "items", 2**power)
        assert stack.items.ctypes.data % 64 == 0
