import os
import time
from pathlib import Path

import pytest

from satlpa.common.errors import SatlpaError
from satlpa.runtime.files.streams import open_output
from satlpa.runtime.processes.workers import map_inputs


def write_or_die(path):
    """One worker is in the middle of a file when the other dies."""
    while Path(path).name == "die" and not os.listdir(Path(path).parent):
        time.sleep(0.01)
    if Path(path).name == "die":
        os._exit(1)
    with open_output(path):
        time.sleep(20)


def test_workers_that_are_ended_remove_their_temporary_files(tmp_path):
    with pytest.raises(SatlpaError, match="worker process died"):
        list(
            map_inputs(write_or_die, [tmp_path / name for name in ("write", "die", "wait")], jobs=2)
        )
    assert os.listdir(tmp_path) == []
