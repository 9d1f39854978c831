import os

import pytest

from satlpa.runtime.files.inputs import find_inputs
from satlpa.runtime.files.streams import open_input, open_output


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(tmp_path / "f") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["f"]
    assert (tmp_path / "f").read_text() == "old"


def test_an_error_on_another_file_is_not_attributed_to_the_input(tmp_path):
    (tmp_path / "f").touch()
    with pytest.raises(FileNotFoundError, match="other"), open_input(tmp_path / "f"):
        (tmp_path / "other").read_text()


def test_a_directory_is_its_formulas_in_order(tmp_path):
    (tmp_path / "a").mkdir()
    for name in ("b.CNF", "a/z.wcnf.xz", "._b.cnf", "b.map", "notes.txt"):
        (tmp_path / name).touch()
    assert [entry.relative for entry in find_inputs(tmp_path)] == ["a/z.wcnf.xz", "b.CNF"]
