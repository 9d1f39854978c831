"""One search, as the command line, Python and `bench` all ask for it. Light to import."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from satlpa.api.choices import SolverSpec
from satlpa.common.errors import require
from satlpa.search.settings import AugOptions, Budget
from satlpa.search.strategies.registry import STRATEGIES
from satlpa.solvers.registry import FINISHES

if TYPE_CHECKING:
    from satlpa.search.portfolio import Portfolio

DEFAULT_FINISH = "auto"
"""That of `solve` and `optimize`. A row of a bench has none unless it asks."""


@dataclass(frozen=True)
class Request:
    """Everything that decides the result of a search, but for the formulas."""

    solver: SolverSpec
    budget: Budget = field(default_factory=Budget)
    strategy: str | None = None
    aug: AugOptions = field(default_factory=AugOptions)
    simplify: bool = True
    finish: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.strategy is not None:
            self.solver.strategies.check(self.strategy)
        finish, names = self.finish or "none", ", ".join(FINISHES)
        require(finish in FINISHES, f"the finish must be one of {names}, not {finish!r}")
        vars(self)["finish"] = None if finish == "none" else finish

    @property
    def strategy_name(self) -> str | None:
        """The strategy, or None for the solver's own. Options of `aug` ask for it by default."""
        if self.strategy:
            return self.strategy
        asks_for_aug = self.aug.augmentation or (
            self.aug != AugOptions() and not self.solver.default_strategy
        )
        if asks_for_aug and "aug" in self.solver.strategies:
            return "aug"
        if self.budget.restarts == 0 and "plain" in self.solver.strategies:
            return "plain"
        return self.solver.default_strategy

    @property
    def augments(self) -> bool:
        """Whether the options in `aug` can have any effect."""
        return self.strategy_name is not None and STRATEGIES[self.strategy_name].augments

    def create_portfolio(self) -> "Portfolio":
        """Load the solver, and return the portfolio that runs this request."""
        from satlpa.search.portfolio import Portfolio

        solver = self.solver.load()
        has_default_runs = (
            self.strategy_name == self.solver.default_strategy and not self.budget.steps
        )
        return Portfolio(
            solver,
            self.strategy_name or solver.default_strategy,
            self.budget,
            self.aug,
            self.simplify,
            self.solver.preset or self.finish or "none",
            tries_surveys=self.solver.tries_surveys and has_default_runs,
            is_parallel=self.solver.thread_count > 1,
        )
