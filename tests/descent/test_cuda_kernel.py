"""The CUDA kernel: compiled and emulated anywhere, and run where there is a GPU."""

import itertools

import numpy as np
import pytest

from satlpa import Formula
from satlpa.runtime.cuda.devices import has_usable_device, open_device
from satlpa.solvers.descent.cuda import program
from satlpa.solvers.descent.cuda.arguments import KernelVariant
from satlpa.solvers.descent.cuda.coloring import build_colored_layout
from satlpa.solvers.descent.cuda.geometry import Geometry
from tests.descent.cases import PROBLEMS
from tests.descent.parity import assert_matches_reference

needs_gpu = pytest.mark.skipif(not has_usable_device(), reason="needs a GPU")


def check_geometry(device, name, geometry, slices):
    layout, block_offsets = build_colored_layout(*PROBLEMS[name])
    state = program.CudaProgram(device, layout, block_offsets, geometry).create_state(None, 5)
    assert_matches_reference(PROBLEMS[name], layout, state, 5, slices)


def make_geometry(name, width, uses_shared_memory, *shape):
    return Geometry(KernelVariant(width, uses_shared_memory, "linear" in name), *shape)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("hard binary", (4, True, 1, 32, 2)),
        ("soft linear", (2, False, 1, 32, 2)),
    ],
)
def test_emulated_kernel_matches_reference(monkeypatch, name, shape):
    from tests.descent.emulator import EmulatedDevice

    monkeypatch.setattr(program, "load_kernel", lambda *_: None)
    geometry = make_geometry(name, *shape)
    check_geometry(EmulatedDevice(geometry.variant), name, geometry, [(2, 0.3, 1)])


@pytest.mark.parametrize("variant", [KernelVariant(4, True, False), KernelVariant(4, False, True)])
def test_kernel_compiles_without_a_gpu(variant):
    assert program.get_binary(variant, "sm_90").startswith(b"\x7fELF")


@needs_gpu
@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(
    "shape",
    [
        (4, True, 3, 128, 6),
        (4, True, 0, 512, 40),
        (2, True, 0, 64, 64),
        (1, True, 0, 64, 128),
        (4, False, 3, 64, 9),
    ],
)
def test_gpu_kernel_matches_reference(name, shape):
    slices = [(1, 0, 0.2), (9, 0.2, 0.8), (2, 0.97, 1)]
    check_geometry(open_device(0), name, make_geometry(name, *shape), slices)


@pytest.mark.parametrize("name", PROBLEMS)
def test_no_constraint_has_two_variables_of_one_block(name):
    layout, block_offsets = build_colored_layout(*PROBLEMS[name])
    blocks = np.repeat(range(len(block_offsets) - 1), np.diff(block_offsets))
    assert sorted(layout.order) == list(range(len(blocks)))
    for begin, end in itertools.pairwise(layout.clauses.offsets):
        assert len(set(blocks[layout.clauses.literals[begin:end] >> 1])) == end - begin
    owners = np.repeat(range(len(blocks)), np.diff(layout.binary.starts[::4]))
    assert (blocks[owners] != blocks[layout.binary.other_literals[: len(owners)] >> 1]).all()


@pytest.mark.parametrize(
    ("clauses", "block_count"), [([[v, v + 1] for v in range(1, 100)], 2), ([range(1, 201)], 200)]
)
def test_coloring_uses_few_blocks(clauses, block_count):
    assert len(build_colored_layout(Formula.from_clauses(clauses))[1]) - 1 == block_count
