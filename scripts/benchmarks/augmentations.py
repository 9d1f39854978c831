"""VE, CR and SC together, beside h4duan/contrastive-sat doing the same amount of work."""

import runpy
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import satlpa
from satlpa import Augmentation, Formula
from scripts.measure import check_peer, measure_call, print_table

# The peer eliminates one variable, and adds between 4% and 20% resolvents: 12% on average.
_PEER_RESOLVENTS, _SAME_RESOLVENTS = 0.2, 0.12


def create_peer_equivalent(variables: int) -> Augmentation:
    """Return the augmentation that does the peer's work on a formula with `variables` variables."""
    return Augmentation(ve=1, cr=1, sc=1, ve_share=1 / variables, cr_share=_SAME_RESOLVENTS)


def load_peer_augmenter(checkout: str) -> Callable[[list[list[int]]], list[list[int]]]:
    """The peer's VE, CR and SC, from its checkout."""
    module = runpy.run_path(str(Path(checkout, "src", "augmentation.py")))
    operations = module["Augmentation"](None, *[0] * 9)

    def apply(clauses: list[list[int]]) -> list[list[int]]:
        clauses = operations.variable_elimination([list(c) for c in clauses], None, None)
        clauses = operations.clause_resolution(clauses, _PEER_RESOLVENTS)
        return operations.subsume_clause_elimination(clauses)

    return apply


def _time_augment(formula: Formula, augmentation: Augmentation) -> float:
    # A copy has no cached index, so building it is timed too.
    return measure_call(lambda seed: satlpa.augment(formula.with_comments([]), augmentation, seed))


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    satlpa.augment(satlpa.generate("rand", n=100, m=420, seed=0), create_peer_equivalent(100), 0)
    has_peer = check_peer("contrastive-sat", options.contrastive_sat)
    rows = []
    for n in (100, 1000, 10_000, 100_000, 1_000_000):
        formula = satlpa.generate("rand", n=n, m=round(4.2 * n), seed=0)
        satlpa_result, peer_cells = _time_augment(formula, create_peer_equivalent(n)), ["-", "-"]
        if has_peer and n <= 1000:
            apply, clauses = load_peer_augmenter(options.contrastive_sat), list(formula)
            peer_result = measure_call(lambda _: apply(clauses), n / 100)
            peer_cells = [1e3 * peer_result, peer_result / satlpa_result]
        usual = _time_augment(formula, Augmentation(ve=1, cr=1, sc=1))
        per_clause = [1e9 * seconds / len(formula) for seconds in (satlpa_result, usual)]
        rows.append([n, len(formula), 1e3 * satlpa_result, *peer_cells, *per_clause])
    print_table(
        "VE, CR and SC on random 3-SAT",
        [
            *("variables", "clauses", "ms", "contrastive-sat, ms", "speed-up"),
            *("ns per clause", "at the default shares"),
        ],
        rows,
    )
