"""Compressed files, whole and damaged, and archives."""

import json
import lzma
import os
from pathlib import Path

import pytest

from satlpa import SatlpaError, generate, read, write
from satlpa.runtime.files.compression import COMPRESSIONS


@pytest.fixture
def formula(satlpa):
    return generate("rand", n=20, m=40, seed=0)


@pytest.mark.parametrize("suffix", [*COMPRESSIONS, "LZMA", "ZST"])
def test_a_directory_is_read_and_written_in_each_compression(satlpa, formula, suffix):
    write(formula, f"in/f.cnf.{suffix}")
    assert satlpa("augment in --preset none -o out").code == 0
    assert not Path(f"out/f.cnf.{suffix}").read_bytes().startswith((b"c ", b"p "))
    assert read(f"out/f.cnf.{suffix}") == formula


def test_lzma_is_the_older_format_and_not_xz(formula):
    write(formula, "f.cnf.lzma")
    assert b"p cnf 20 40" in lzma.decompress(Path("f.cnf.lzma").read_bytes(), lzma.FORMAT_ALONE)


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_standard_input_may_be_compressed(satlpa, formula, suffix):
    write(formula, path := Path(f"f.cnf.{suffix}"))
    assert "p cnf 20 40" in satlpa("augment --preset none", stdin=path.read_bytes()).out


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_damage_is_named_and_never_gives_another_formula(formula, suffix):
    formula = formula.as_maxsat()  # Its format need not have a header that would reveal a cut.
    write(formula, path := Path(f"f.wcnf.{suffix}"))
    whole = path.read_bytes()
    for data in [b"p cnf 1 1\n1 0\n", *(whole[:size] for size in range(len(whole)))]:
        path.write_bytes(data)
        with pytest.raises(SatlpaError, match=f"^{path}: .*damaged"):
            read(path)
    for index, byte in enumerate(whole):
        path.write_bytes(whole[:index] + bytes([byte ^ 1 << index % 8]) + whole[index + 1 :])
        try:
            assert read(path) == formula  # A header has bits that nothing depends on.
        except SatlpaError as error:
            assert str(error).startswith(f"{path}: ")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_goes_on_after_damaged_files(satlpa, formula, jobs):
    for suffix in COMPRESSIONS:
        write(formula, path := Path(f"in/bad.cnf.{suffix}"))
        path.write_bytes(path.read_bytes()[:10] + b"\xff" * 99)
    write(formula, "in/good.cnf.zst")
    code, out, err = satlpa("augment in --preset none -o out --json --jobs", jobs)
    assert (code, json.loads(out)["file"]) == (1, "in/good.cnf.zst")
    named = [line.split(": ")[2] for line in err.splitlines()]
    assert named == sorted(f"in/bad.cnf.{suffix}" for suffix in COMPRESSIONS)


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.TGZ", "a.tar.zst", "a.cnf.7z"])
def test_an_archive_is_to_be_unpacked(satlpa, formula, name):
    os.mkdir("in")
    Path("in", name).touch()
    refusal = f"satlpa: error: in/{name}: this is an archive: unpack it first\n"
    assert satlpa(f"augment in/{name}") == satlpa("augment in -o out") == (1, "", refusal)
    write(formula, "in/f.cnf")
    code, _, err = satlpa("augment in --preset none -o out --json")
    assert code == 0
    assert err == f"satlpa: warning: in/{name}: an archive is not read: unpack it first\n"
    assert "cannot be written" in satlpa("augment in/f.cnf --preset none -o", name).err


def test_a_compressed_file_of_no_named_kind_is_not_passed_over_in_silence(satlpa, formula):
    for name in ("f.cnf", "bare.gz", "bare-1.0.zst", "f.drat.xz"):
        write(formula, f"in/{name}")
    err = satlpa("augment in --preset none -o out --json").err
    assert err.startswith("satlpa: warning: in/bare-1.0.zst (and 1 more): not read")
