"""The table of presets: which subsolvers run, with what share of the time, and until when."""

from collections.abc import Callable
from typing import NamedTuple

from satlpa.search.settings import DEFAULT_SECONDS, Budget
from satlpa.search.subsolver import SearchContext
from satlpa.solvers.registry import FINISHERS, SUBSOLVERS

LARGE_VARIABLE_COUNT = 5000
"""From this size the descent is at its best, and the others are slow to satisfy hard clauses."""
_MIN_ANYTIME_SECONDS = 3.0
"""Without any budget, a search that proves nothing lasts about this long, or longer by size."""


class Phase(NamedTuple):
    """Subsolvers that share the time by `base_weights`, while `condition` holds."""

    base_weights: dict[str, float]
    condition: Callable[[SearchContext], bool] = lambda _: True


class Preset(NamedTuple):
    """Phases that run in order. "main" is the solver that the user chose."""

    phases: list[Phase]
    is_over: Callable[[SearchContext], bool] = lambda _: False
    scale_main_budget: Callable[[Budget], Budget] = lambda budget: budget
    is_batched: bool = False
    """Whether each phase has one subsolver, which runs to its end on all formulas together."""
    is_adaptive: bool = False
    """Whether assignments are merged and gains earn time. If not, the wall clock divides it."""

    def prepend_repair(self) -> "Preset":
        """Return this preset after a phase that repairs an initial answer."""
        repair = Phase({"repair": 1}, lambda context: context.is_running("repair"))
        return self._replace(phases=[repair, *self.phases])

    def get_base_weights(self, context: SearchContext) -> dict[str, float]:
        """Return the unfinished subsolvers of the phase that `context` is in, if any."""
        phase = next(phase for phase in self.phases if phase.condition(context))
        weights = {} if self.is_over(context) else phase.base_weights
        return {name: weight for name, weight in weights.items() if context.is_running(name)}


def _is_infeasible(context: SearchContext) -> bool:
    return context.state.cost is None


def _favors_main(context: SearchContext) -> bool:
    state, awaits_runs = context.state, context.budget.counts_runs and not context.budget.time_limit
    return awaits_runs or state.formula.variables >= LARGE_VARIABLE_COUNT or state.has_linear


def _is_work_spent(context: SearchContext) -> bool:
    return not context.budget.time_limit and context.used_seconds > DEFAULT_SECONDS


def _is_anytime_over(context: SearchContext) -> bool:
    has_main_finished, is_feasible = not context.is_running("main"), not _is_infeasible(context)
    if context.budget.counts_runs:
        return has_main_finished and (is_feasible or _is_work_spent(context))
    is_long_enough = not context.budget.time_limit and context.used_seconds >= _MIN_ANYTIME_SECONDS
    return _is_work_spent(context) or (has_main_finished and is_feasible and is_long_enough)


def _leave_time_for_finisher(budget: Budget) -> Budget:
    """A quarter of the time, less a margin for the last slice, and by default three restarts."""
    return budget.scale_time(0.24, restarts=3 if budget.restarts is None else budget.restarts)


def _add_kissat(phase: Phase) -> Phase:
    """Return `phase` for a search by the clock, in which Kissat has most of CaDiCaL's time."""
    weight = phase.base_weights["improving"]
    weights = phase.base_weights | {"improving": 0.25 * weight, "decision": 0.75 * weight}
    return Phase(weights, lambda context: context.uses_wall_clock and phase.condition(context))


_MAXSAT = ("main", "weighting", "improving", "cores", "neighbourhoods")
_UNTIL_FEASIBLE = [
    Phase(
        {"feasibility": 0.35, "main": 0.15, "weighting": 0.05, "improving": 0.45},
        lambda context: _is_infeasible(context) and "feasibility" in context.subsolvers,
    ),
    Phase(
        {"main": 0.45, "weighting": 0.25, "improving": 0.3},
        lambda context: _is_infeasible(context) and context.state.has_linear,
    ),
    Phase({"main": 0.2, "weighting": 0.1, "improving": 0.7}, _is_infeasible),
]
_ANYTIME = [
    *map(_add_kissat, _UNTIL_FEASIBLE),
    *_UNTIL_FEASIBLE,
    Phase(dict(zip(_MAXSAT, (0.55, 0.18, 0.08, 0.14, 0.05), strict=True)), _favors_main),
    Phase(dict(zip(_MAXSAT, (0.22, 0.42, 0.08, 0.2, 0.08), strict=True))),
]
_UNTIL_PROVED = Preset(
    _ANYTIME, scale_main_budget=lambda b: b.scale_time(1, work=b.work / 2), is_adaptive=True
)
_SURVEY_RACE = Phase({"survey": 1, "decision": 1.3}, lambda context: context.is_running("survey"))

PRESETS = {
    "none": Preset([Phase({"main": 1})], is_batched=True),
    "auto": Preset([Phase({"survey": 1}), Phase({"main": 1})], is_batched=True),
    "auto/weighted": _UNTIL_PROVED._replace(is_over=_is_anytime_over),
    "cdcl": Preset([_SURVEY_RACE, Phase({"main": 1, "decision": 1.3})]),
    "cdcl/weighted": _UNTIL_PROVED,
}
"""By the value of `--finish`. A "/weighted" row also takes problems with linear constraints."""
for _name in FINISHERS:
    _phases = [Phase({"main": 1}), Phase({_name: 1})]
    PRESETS[_name] = Preset(_phases, scale_main_budget=_leave_time_for_finisher, is_batched=True)
for _name, _entry in SUBSOLVERS.items():  # Each alone, as a row of a bench.
    _phases = [Phase({"improving": 1}, _is_infeasible)] * _entry.needs_incumbent
    PRESETS[_name] = Preset([*_phases, Phase({_name: 1})], _is_work_spent, is_adaptive=True)
