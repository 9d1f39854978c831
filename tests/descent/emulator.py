"""A stand-in for a GPU, which runs the CUDA kernel's Python source on Python threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np

from satlpa.runtime.cuda.compiler import specialize_function
from satlpa.solvers.descent.cuda import kernel
from satlpa.solvers.descent.cuda.arguments import Buffers, Dimensions, Launch, Tables
from satlpa.solvers.descent.cuda.compilation import get_replacements
from satlpa.solvers.descent.cuda.team import Thread

TIMEOUT_SECONDS = 120


def access_words(memory, address, index, count):
    """A view that fails if it is misaligned or out of range, as it would on a GPU."""
    first = int(address) // 4 + int(index) * count
    assert int(address) % (4 * count) == 0
    assert 0 <= first <= len(memory) - count
    return memory[first : first + count]


class Exchange:
    """A barrier at which each of `count` threads contributes a value, and gets them all."""

    def __init__(self, count):
        self.values, self.published = [None] * count, ()
        self.barrier = threading.Barrier(count, self.publish, TIMEOUT_SECONDS)

    def publish(self):
        self.published = tuple(self.values)

    def gather(self, index, value=None):
        self.values[index] = value
        self.barrier.wait()
        return self.published


class EmulatedDevice:
    def __init__(self, variant):
        self.memory, self.variant, self.local = np.zeros(0, np.float32), variant, threading.local()

    def allocate(self, _, byte_count):
        address, self.memory = self.memory.nbytes, np.pad(self.memory, (0, byte_count // 4))
        return address

    def upload(self, address, array):
        assert array.itemsize == 4
        self.memory.view(np.int32)[address // 4 :][: array.size] = array.ravel().view(np.int32)

    def download(self, address, array):
        array.flat = self.memory[address // 4 :][: array.size]

    def launch(self, _, shape, arguments, is_cooperative):
        block_count, thread_count, shared_bytes = shape
        values = iter(map(int, arguments))
        kinds = Tables, Dimensions, Buffers, Launch
        arguments = [kind._make(next(values) for _ in kind._fields) for kind in kinds]
        shared = np.full((block_count, shared_bytes // 4), np.nan, np.float32)
        blocks, grid = [Exchange(thread_count) for _ in shared], Exchange(block_count)
        warps = [Exchange(32) for _ in range(block_count * thread_count // 32)]
        entry = specialize_function(kernel.advance_lanes, self.create_primitives(), lambda f: f)

        def run_thread(index):
            block, thread = divmod(index, thread_count)
            sizes = {
                "threadIdx": thread,
                "blockIdx": block,
                "blockDim": thread_count,
                "gridDim": block_count,
            }
            vars(self.local).update({name: SimpleNamespace(x=x) for name, x in sizes.items()})
            self.local.shared, self.local.warp = shared[block], warps[index // 32]
            self.local.syncthreads = lambda: blocks[block].gather(thread)
            self.local.syncthreads_or = lambda value: any(blocks[block].gather(thread, value))
            self.local.wait_for_blocks = lambda: grid.gather(block) if is_cooperative else 1 / 0
            try:
                with np.errstate(over="ignore"):
                    entry(*arguments)
            except threading.BrokenBarrierError:
                assert failures, "the threads wait at different barriers"
            except BaseException as error:
                failures.append(error)
                for exchange in (*blocks, *warps, grid):
                    exchange.barrier.abort()
                raise

        failures = []
        with ThreadPoolExecutor(block_count * thread_count) as pool:
            list(pool.map(run_thread, range(block_count * thread_count)))

    def create_primitives(self):
        local, floats, integers = self.local, self.memory, self.memory.view(np.int32)

        def load_global(address, index, lanes):
            return access_words(floats, address, index, len(lanes)).copy()

        def shuffle_xor(value, mask):
            index = local.threadIdx.x % 32
            return local.warp.gather(index, value.copy())[index ^ mask]

        def lower_counter(address, value):
            integers[address // 4] = min(value, integers[address // 4])

        return get_replacements(self.variant) | {
            "cuda": local,
            "int32": lambda x: (int(x) + 2**31) % 2**32 - 2**31,
            "uint32": lambda x: int(x) % 2**32,
            "minimum": np.minimum,
            "maximum": np.maximum,
            "multiply_add": lambda a, b, c: a * b + c,
            "above": lambda a, b: np.float32(a > b),
            "exp2": np.exp2,
            "splat": lambda x, lanes: np.full(len(lanes), x, np.float32).view(Vector),
            "get_minimum": np.min,
            "shuffle_xor": shuffle_xor,
            "load_global": lambda *a: load_global(*a).view(Vector),
            "load_constant": lambda *a: load_global(*a).view(Vector),
            "load_shared": lambda a, i, lanes: (
                access_words(local.shared, a, i, len(lanes)).copy().view(Vector)
            ),
            "store_global": lambda a, i, x: np.copyto(access_words(floats, a, i, len(x)), x),
            "store_shared": lambda a, i, x: np.copyto(access_words(local.shared, a, i, len(x)), x),
            "load_integers": lambda a, i: access_words(integers, a, i, 4).tolist(),
            "load_floats": lambda a, i: access_words(floats, a, i, 4).tolist(),
            "load_counter": lambda address: int(integers[address // 4]),
            "lower_counter": lower_counter,
            "wait_for_blocks": lambda *_: local.wait_for_blocks(),
            "get_shared_address": lambda: 0,
            "_create_thread": Thread._make,
        }


class Vector(np.ndarray):
    """An array with value semantics, as the kernel's vectors have."""

    __iadd__, __isub__, __imul__ = np.ndarray.__add__, np.ndarray.__sub__, np.ndarray.__mul__
