"""Sets of clauses inside kernels, by a 64-bit hash that ignores the order of literals."""

import numpy as np

from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, prefetch
from satlpa.runtime.jit.random import mix_bits


@inline
def hash_clause(literals: Int32s, begin: int, end: int) -> np.uint64:
    """The hash of `literals[begin:end]`. It is never 0, which marks a free slot."""
    total = np.uint64(0)
    for i in range(begin, end):
        total += mix_bits(np.uint64(literals[np.uint64(i)] + 0x9E3779B9))
    return total | np.uint64(1)


@kernel
def hash_clauses(literals: Int32s, offsets: Int64s) -> UInt64s:
    """The hash of every clause."""
    keys = empty(len(offsets) - 1, np.uint64)
    for clause in range(len(keys)):
        keys[clause] = hash_clause(literals, offsets[clause], offsets[clause + 1])
    return keys


@kernel
def hash_remainders(literals: Int32s, offsets: Int64s) -> UInt64s:
    """For each index of `literals`, a hash of its clause without it."""
    keys = empty(len(literals), np.uint64)
    for clause in range(len(offsets) - 1):
        total = np.uint64(0)
        for i in range(offsets[clause], offsets[clause + 1]):
            keys[i] = mix_bits(hash_clause(literals, i, i + 1))
            total += keys[i]
        for i in range(offsets[clause], offsets[clause + 1]):
            keys[i] = total - keys[i] | np.uint64(1)
    return keys


@kernel
def compute_order_free_hashes(
    literals: Int32s, offsets: Int64s, weights: UInt64s
) -> tuple[int, int]:
    """A hash of the clauses in any order, and one that ignores the signs in the last clause.

    `weights` is empty for plain CNF.
    """
    total = unsigned = np.uint64(0)
    for clause in range(len(offsets) - 1):
        begin, end = offsets[clause], offsets[clause + 1]
        weight = mix_bits(weights[clause] + np.uint64(1)) if len(weights) else np.uint64(0)
        if clause == len(offsets) - 2:
            unsigned = total + mix_bits(
                hash_clause(np.abs(literals[begin:end]), 0, end - begin) + weight
            )
        total += mix_bits(hash_clause(literals, begin, end) + weight)
    return int(np.int64(total)), int(np.int64(unsigned))


@inline
def create_table(capacity: int) -> UInt64s:
    """An empty table for `capacity` hashes."""
    size = 16
    while 2 * size < 3 * capacity:
        size *= 2
    return zeros(size, np.uint64)


@inline
def get_first_slot(table: UInt64s, key: np.uint64) -> int:
    """The slot at which probing for `key` begins."""
    return int(np.int64(key >> np.uint64(1))) & (len(table) - 1)


@inline
def prefetch_slot(table: UInt64s, keys: UInt64s, index: int) -> None:
    """Prefetch the slot of the hash `PREFETCH_DISTANCE` after `keys[index]`."""
    prefetch(table, get_first_slot(table, keys[min(index + PREFETCH_DISTANCE, len(keys) - 1)]))


@inline
def find_slot(table: UInt64s, key: np.uint64) -> int:
    """The slot that holds `key`, or the free slot where it belongs."""
    slot = get_first_slot(table, key)
    while table[slot] != 0 and table[slot] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def insert_hash(table: UInt64s, key: np.uint64) -> bool:
    """Add `key` to `table`, and return whether it is new."""
    slot = find_slot(table, key)
    new = table[slot] == 0
    table[slot] = key
    return bool(new)


@kernel
def index_hashes(keys: UInt64s) -> tuple[UInt64s, Int32s, Int32s]:
    """A table of hashes, and where each first occurs among them: by slot, and by key."""
    table = create_table(len(keys))
    owners, firsts = empty(len(table), np.int32), empty(len(keys), np.int32)
    for i in range(len(keys)):
        prefetch_slot(table, keys, i)
        slot = find_slot(table, keys[i])
        if table[slot] == 0:
            table[slot], owners[slot], firsts[i] = keys[i], i, i
        else:
            firsts[i] = owners[slot]
    return table, owners, firsts


@kernel
def contains_hashes(table: UInt64s, keys: UInt64s) -> Bools:
    """For each of `keys`, whether `table` has it."""
    found = empty(len(keys), np.bool_)
    for i in range(len(keys)):
        prefetch_slot(table, keys, i)
        found[i] = table[find_slot(table, keys[i])] != 0
    return found
