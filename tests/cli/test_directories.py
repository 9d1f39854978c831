"""Generating into a directory that already holds formulas."""

import os

import pytest

RAND = "generate rand -n 5 -m 5 --count 2 -o g --seed 0 --jobs 1"
KCOLOR = "generate kcolor --nodes 4 -p 0.3 --count 1 -o g --seed 0"


@pytest.mark.parametrize(
    ("first", "second", "code", "said"),
    [
        ("", "", 0, False),
        ("", "--force", 0, False),
        ("--only sat", "--only sat --force", 0, False),
        ("", "--only sat", 0, True),
        ("", "--only sat --force", 1, True),
        ("--only sat", "--only unsat --force", 1, True),
    ],
)
def test_a_directory_is_refused_only_where_its_promise_would_be_false(
    satlpa, first, second, code, said
):
    satlpa(f"{RAND} {first}")
    outcome = satlpa(f"{KCOLOR} {second}")
    assert (outcome.code, "g/rand-0000.cnf would stay" in outcome.err) == (code, said)
    assert len(os.listdir("g")) == 3 - code


def test_a_forced_run_that_fails_says_that_older_files_remain(satlpa):
    failing = f"{RAND} --force --only unsat --attempts 1"
    assert "earlier run" not in satlpa(failing).err
    satlpa(RAND)
    assert "files of an earlier run remain in g" in satlpa(failing).err
