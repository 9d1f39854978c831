"""Training on inputs with linear constraints."""

import json
from pathlib import Path

import pytest
import torch
from pysat.formula import CNF, CNFPlus

from satlpa import SatlpaError, parse, train
from satlpa.training.seen import compute_fingerprints
from satlpa.training.task import Model


def make_opb(bound, terms="+2 x1 +3 x2 +1 x3 +1 x4"):
    return f"min: +1 x1 +2 x2 ;\n{terms} >= {bound} ;\n"


@pytest.fixture
def recorder():
    class Recorder(Model):
        default_updates, default_batch_size, default_learning_rate = 12, 1, 0.1
        accepts_linear = True
        trained, validated = set(), set()

        def __init__(self):
            super().__init__()
            self.sizes, self.weight = {}, torch.nn.Parameter(torch.zeros(()))

        def create_episode(self, formulas, seed):
            self.trained.update(formulas)

        def forward(self, episode):
            return self.weight.exp()

        def validate(self, formulas, seed):
            self.validated.update(formulas)
            return 0.0

    return Recorder


def test_constraints_reach_the_model_unchanged_and_duplicates_stay_together(
    satlpa, recorder, caplog
):
    Path("data").mkdir()
    texts = {f"{copy}{bound}.opb": make_opb(bound) for bound in (2, 3, 4) for copy in "ab"}
    texts["k.knf"] = "p knf 4 1\nk 2 1 2 3 4 0\n"
    for name, text in texts.items():
        Path("data", name).write_text(text)
    in_memory = parse(make_opb(5))
    options = {"model": recorder, "validation": 0.4, "batch_size": 1, "augmented": 1}
    report = train(["data", in_memory], "m", **options)
    assert (len(recorder.validated), report.unreadable) == (2, 0)
    assert recorder.trained == {in_memory, *map(parse, texts.values())} - recorder.validated
    assert caplog.text.count("linear constraints are not augmented") == 1


def test_a_fingerprint_covers_the_constraints():
    def compute(*arguments):
        return set(compute_fingerprints(parse(make_opb(*arguments))))

    assert compute(3).isdisjoint(compute(4) | compute(3, "+3 x1 +2 x2 +1 x3 +1 x4"))


def test_other_models_refuse_linear_constraints_in_one_line(satlpa):
    for bound in (2, 3):
        Path(f"{bound}.opb").write_text(make_opb(bound))
    code, _, err = satlpa("train . -o m --model recurrent")
    assert (code, err.count("\n"), "satlpa convert" in err) == (1, 1, True)
    formula, options = CNFPlus(), {"model": "recurrent", "updates": 1}
    formula.append([[1, 2, 3, 4], 2], is_atmost=True)
    with pytest.raises(SatlpaError, match="to_cnf"):
        train(formula, "m", **options)
    assert train(CNF(from_clauses=[[1, 2], [-1, 3]]), "m", **options).updates == 1


def test_the_descent_trains_on_an_opb_file_and_is_compared_on_it(satlpa):
    Path("f.opb").write_text(make_opb(4))
    code, out, err = satlpa("train f.opb -o m --updates 1 --json")
    assert code == 0, err
    assert len(json.loads(out)["comparison"]) == 3
