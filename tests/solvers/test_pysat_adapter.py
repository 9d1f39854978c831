"""Ctrl-C during calls of python-sat."""

import subprocess
import sys

PROGRAM = """
import os, signal, subprocess, threading, time
import satlpa
from satlpa.solvers.cdcl.cadical import decide_satisfiability

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with SIG_IGN.
threading.Thread(target=threading.Event().wait, daemon=True).start()
formula = satlpa.generate("rand", n=600, m=2640, seed=0)
satlpa.stats(formula, hardness=True, conflicts=1)
for work in [
    lambda: satlpa.stats(formula, hardness=True, conflicts=10**9),
    lambda: decide_satisfiability(formula, time.monotonic() + 999),
    lambda: time.sleep(999),
]:
    try:
        with subprocess.Popen(f"sleep 0.2; kill -INT {os.getpid()}", shell=True):
            work()
    except KeyboardInterrupt:
        print("interrupted", signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""


def test_every_ctrl_c_interrupts_while_another_thread_is_alive():
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout) == (0, "interrupted False\n" * 3)
