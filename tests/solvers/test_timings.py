import pytest

import satlpa
from satlpa.solvers.timings import Timing
from scripts import timings


def test_measuring_recovers_a_known_step_time(monkeypatch):
    monkeypatch.setattr(timings, "LARGE", (3, 50_000, 5))
    true = Timing(per_variable=2e-8, per_literal=3e-9, cache_penalty=4)
    formula = satlpa.generate("rand", n=20_000, m=60_000, seed=0)
    fitted = Timing(**timings.fit_timings(true.estimate_seconds))
    assert fitted.estimate_seconds(formula) == pytest.approx(
        true.estimate_seconds(formula), rel=0.1
    )
