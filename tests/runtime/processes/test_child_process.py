import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from satlpa.runtime.processes.child_process import ChildProcess, Fork, UnexpectedChildError
from satlpa.runtime.processes.workers import Failure, call_or_fail


def test_threads_that_share_a_child_each_get_their_own_answers():
    """A search that was abandoned at its deadline shares the child with the next one."""

    def echo_slowly(number):
        time.sleep(0.002)
        return number

    child = ChildProcess()
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda number: child.call(echo_slowly, number), range(100))
        assert list(answers) == list(range(100))
    child.kill()


def test_only_an_expected_error_in_a_child_is_a_failure_of_the_input():
    child = ChildProcess()
    failure = call_or_fail(lambda path: child.call(open, path), "missing.cnf")
    assert failure == Failure("missing.cnf: No such file or directory")
    with pytest.raises(UnexpectedChildError, match=r"(?s)^TypeError: .*Traceback"):
        call_or_fail(lambda path: child.call(abs, path), "f.cnf")
    child.kill()


def test_descriptors_above_1024_work():
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard_limit < 2048:
        pytest.skip(f"the limit on open files is {hard_limit}")
    child = ChildProcess()
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, 2048), hard_limit))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft_limit, hard_limit))
        for _ in range(1100):
            stack.enter_context(open(os.devnull))
        stack.callback(child.kill)
        fork = stack.enter_context(closing(Fork(child, lambda _: "answer")))
        assert (fork.poll(60), fork.receive()) == (True, "answer")
