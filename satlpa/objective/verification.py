"""Checking any solver's answer against the formula."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from satlpa.formats.bit_strings import guess_values, resolve_values
from satlpa.formats.extension import Extension
from satlpa.formats.solution import BitSolution, Solution, Status, resolve_names, to_truth_values
from satlpa.formula.constraint_model import ConstraintModel, Problem, as_problem
from satlpa.formula.formula import Formula
from satlpa.objective.cost import compute_score, find_violated_clauses, find_violated_linear
from satlpa.runtime.jit.arrays import Bools


class Extended(Protocol):
    """What `augment` returns, as far as checking an answer needs it."""

    @property
    def extension(self) -> Extension:
        """The way back to the original formula."""


@dataclass(frozen=True, eq=False)
class VerificationResult(Solution):
    """A solution of the formula itself, with a recounted cost and only the status that it shows."""

    fault: str | None = None
    """Why the claim is false, or None if it holds."""


def verify(
    formula: Problem, claim: Solution | ArrayLike, extension: Extension | Extended | None = None
) -> VerificationResult:
    """Recount a claimed solution in exact integers.

    Args:
        formula: A formula or a constraint model. A model's cost is its objective as written.
        claim: A solution, or an assignment. With neither a status nor a cost, it claims to satisfy
            every clause of plain CNF, and otherwise every hard constraint.
        extension: What lifts the claim first, if it is for an augmented copy of `formula`.

    >>> claim = Solution(Status.SATISFIABLE, None, np.array([False, True]))
    >>> verify(Formula.from_clauses([[1, 2], [-2]]), claim).fault
    'the claimed model breaks 1 clause, the first being: -2 0'
    """
    problem = as_problem(formula)
    if not isinstance(claim, Solution):
        claim = Solution(None, None, to_truth_values(claim))
    claim = resolve_names(claim, problem)
    if extension is not None and not isinstance(extension, Extension):
        extension = extension.extension
    if claim.assignment is None:
        return VerificationResult(Status.UNKNOWN, None, None, "there is no assignment to check")
    values = claim.assignment
    # An assignment that the caller has changed since it was read is checked as it stands.
    if isinstance(claim, BitSolution) and np.array_equal(values, guess_values(claim.rows)):
        values = _resolve_bits(claim, problem, extension)
    assignment = (extension or Extension()).lift(values, problem.variables)
    violated_hard_count, cost = compute_score(problem, assignment)
    is_feasible = not (violated_hard_count if problem.weighted else cost)
    # Only plain CNF may be answered as MaxSAT, with the number of violated clauses as the cost.
    has_cost = is_feasible or (isinstance(problem, Formula) and not problem.weighted)
    cost_offset = problem.cost_offset if isinstance(problem, ConstraintModel) else 0
    claims_model = claim.status in (Status.SATISFIABLE, Status.OPTIMUM) or (
        claim.status is None and claim.cost is None
    )
    is_maxsat_answer = claim.status == Status.OPTIMUM and bool(claim.cost)
    fault = None
    if not has_cost or (claims_model and not is_maxsat_answer and not is_feasible):
        fault = _describe_violations(problem, assignment)
    elif extension is None and claim.cost not in (None, cost + cost_offset):
        fault = f"the claimed cost is {claim.cost}, but it is {cost + cost_offset}"
        if claim.cost == cost:
            fault += f": the claim lacks the cost offset of {cost_offset} that WCNF cannot hold"
    elif claim.status == Status.UNSATISFIABLE and is_feasible:
        fault = "the formula is claimed to be unsatisfiable, but the assignment is a model"
    if not has_cost:
        return VerificationResult(Status.UNKNOWN, None, None, fault)
    status = Status.SATISFIABLE if is_feasible else Status.UNKNOWN
    return VerificationResult(status, cost + cost_offset, assignment, fault)


def _resolve_bits(claim: BitSolution, problem: Problem, extension: Extension | None) -> Bools:
    """What the 0s and 1s of `claim` mean for the formula that the solver was given."""
    parts = (
        [problem.literals]
        if isinstance(problem, Formula)
        else [problem.formula.literals, problem.linear.literals]
    )
    largest_used = max(int(np.abs(part).max(initial=0)) for part in parts)
    largest_mapped = int(np.abs((extension or Extension()).entries).max(initial=0))
    variables = max(problem.variables, largest_mapped)
    return resolve_values(claim.rows, largest_used, variables, extension is not None)


def _describe_violations(problem: Problem, assignment: Bools) -> str:
    """How many required constraints `assignment` violates, and which is the first."""
    formula = problem if isinstance(problem, Formula) else problem.formula
    violated = find_violated_clauses(formula, assignment) & (formula.hard | (not formula.weighted))
    if isinstance(problem, ConstraintModel):
        linear = find_violated_linear(problem.linear, assignment) & problem.linear.hard
        indices = problem.get_source_indices(np.flatnonzero(np.append(violated, linear)))
        noun = "constraint" + "s" * (len(indices) > 1)
        return (
            f"the claimed model breaks {len(indices)} {noun}, "
            f"the first being constraint {indices[0] + 1} (counted from 1)"
        )
    indices = np.flatnonzero(violated).tolist()
    literals = formula.literals[formula.offsets[indices[0]] : formula.offsets[indices[0] + 1]]
    tokens = [*map(str, literals[:10]), *["..."] * (len(literals) > 10), "0"]
    noun = "hard " * formula.weighted + "clause" + "s" * (len(indices) > 1)
    return f"the claimed model breaks {len(indices)} {noun}, the first being: {' '.join(tokens)}"
