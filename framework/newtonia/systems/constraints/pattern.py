"""Symbolic factorisation: which entries of A = J M⁻¹ Jᵀ, and of its factors, can be nonzero.

Two rows meet in A if they share a body. Row i of L then holds every row on the way from those to i
in the elimination tree, in which a row's parent is the first later row that it meets in L.
"""

from newtonia.core.jit import Ints, Record, kernel, reserve
from newtonia.systems.constraints.rows import Rows
from newtonia.systems.constraints.sparse import Indices, Matrix


class Pattern(Record):
    matrix: Matrix = Record.blank()
    pairs: Indices = Record.blank()  # in threes: two ends on one body, and the entry they add to
    pair_count: int = 0
    operations: int = 0  # in one factorisation
    signature: Ints = Record.blank()  # of the rows last analysed
    signature_length: int = 0

    latest: Ints  # for each node, the newest end on it, or -1
    # For each end:
    earlier: Ints = Record.blank()  # the one before it on its node
    place: Ints = Record.blank()  # its row's place in the matrix
    # For each row of the matrix:
    parent: Ints = Record.blank()
    visited: Ints = Record.blank()
    stack: Ints = Record.blank()
    slot: Ints = Record.blank()


@kernel
def analyse(pattern: Pattern, rows: Rows, members: Indices) -> None:
    """Lay out the matrix of these rows, in this order."""
    if is_unchanged(pattern, rows, members):
        return
    make_room(pattern, rows.end_count, len(members))
    matrix = pattern.matrix
    matrix.size = len(members)
    pattern.pair_count = 0
    pattern.operations = 0
    for r in members:
        for e in range(rows.table[r].start, rows.table[r].stop):
            pattern.latest[rows.ends[e].node] = -1
    for i, r in enumerate(members):
        start = int(rows.table[r].start)
        stop = int(rows.table[r].stop)
        for e in range(start, stop):
            node = rows.ends[e].node
            pattern.place[e] = i
            pattern.earlier[e] = pattern.latest[node]
            pattern.latest[node] = e
        add_columns(pattern, i, start, stop)
        add_pairs(pattern, rows, start, stop)
    entries = int(matrix.start[len(members)])
    reserve(matrix, "entry", entries)
    reserve(matrix, "mirrored", entries)
    reserve(matrix, "lower", entries)
    reserve(matrix, "upper", entries)


@kernel(inline=True)
def is_unchanged(pattern: Pattern, rows: Rows, members: Indices) -> bool:
    reserve(pattern, "signature", 2 * rows.end_count + len(members))
    signature = pattern.signature
    same = True
    k = 0
    for r in members:
        for e in range(rows.table[r].start, rows.table[r].stop):
            same &= signature[k] == e and signature[k + 1] == rows.ends[e].node
            signature[k] = e
            signature[k + 1] = rows.ends[e].node
            k += 2
        same &= signature[k] == -1
        signature[k] = -1
        k += 1
    same &= k == pattern.signature_length and k > 0
    pattern.signature_length = k
    return bool(same)


@kernel(inline=True)
def make_room(pattern: Pattern, ends: int, size: int) -> None:
    reserve(pattern, "earlier", ends)
    reserve(pattern, "place", ends)
    reserve(pattern, "parent", size)
    reserve(pattern, "visited", size)
    reserve(pattern, "stack", size)
    reserve(pattern, "slot", size)
    reserve(pattern.matrix, "start", size + 1)
    reserve(pattern.matrix, "inverse_pivot", size)
    reserve(pattern.matrix, "least", size)
    reserve(pattern.matrix, "row_values", size)
    reserve(pattern.matrix, "column_values", size)


@kernel(inline=True)
def add_columns(pattern: Pattern, i: int, start: int, stop: int) -> None:
    """Row i of L, with each column after those that it depends on."""
    parent = pattern.parent
    visited = pattern.visited
    stack = pattern.stack
    matrix = pattern.matrix
    parent[i] = -1
    visited[i] = i
    top = i
    stack[i] = i
    for e in range(start, stop):
        other = pattern.earlier[e]
        while other >= 0:
            j = pattern.place[other]
            depth = 0
            while visited[j] != i:
                if parent[j] < 0:
                    parent[j] = i
                stack[depth] = j
                visited[j] = i
                j = parent[j]
                depth += 1
            for k in range(depth - 1, -1, -1):
                top -= 1
                stack[top] = stack[k]
            other = pattern.earlier[other]
    first = int(matrix.start[i])
    matrix.start[i + 1] = first + i + 1 - top
    reserve(matrix, "column", first + i + 1 - top)
    for k in range(top, i + 1):
        j = stack[k]
        matrix.column[first + k - top] = j
        pattern.slot[j] = first + k - top
        pattern.operations += int(matrix.start[j + 1]) - int(matrix.start[j])


@kernel(inline=True)
def add_pairs(pattern: Pattern, rows: Rows, start: int, stop: int) -> None:
    for e in range(start, stop):
        other = pattern.latest[rows.ends[e].node]
        while other >= 0:
            k = 3 * pattern.pair_count
            reserve(pattern, "pairs", k + 3)
            pairs = pattern.pairs
            pairs[k] = e
            pairs[k + 1] = other
            pairs[k + 2] = pattern.slot[pattern.place[other]]
            pattern.pair_count += 1
            other = pattern.earlier[other]
