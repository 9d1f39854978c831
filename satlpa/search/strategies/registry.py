"""Every strategy, and the commands that offer it."""

from dataclasses import dataclass

from satlpa.common.registry import Entry, Registry


@dataclass(frozen=True)
class StrategyEntry(Entry):
    """`target` is a subclass of `Strategy`."""

    solve: bool = False
    optimize: bool = False
    augments: bool = False
    """Whether the options of `augment` affect it."""


_PACKAGE = "satlpa.search.strategies"
STRATEGIES = Registry(
    "strategy",
    {
        "noop": StrategyEntry(f"{_PACKAGE}.unaugmented:Noop", optimize=True),
        "noise": StrategyEntry(f"{_PACKAGE}.unaugmented:Noise", optimize=True),
        "plain": StrategyEntry(f"{_PACKAGE}.unaugmented:Plain", solve=True),
        "aug": StrategyEntry(f"{_PACKAGE}.aug:Aug", solve=True, optimize=True, augments=True),
        "layer-noise": StrategyEntry(f"{_PACKAGE}.unaugmented:Noop", solve=True),
        "input-noise": StrategyEntry(f"{_PACKAGE}.unaugmented:InputNoise", solve=True),
        "output-noise": StrategyEntry(f"{_PACKAGE}.unaugmented:OutputNoise", solve=True),
        "chain": StrategyEntry(f"{_PACKAGE}.unaugmented:Chain", solve=True),
        "from-best": StrategyEntry(f"{_PACKAGE}.unaugmented:FromBest"),
    },
)
SOLVE_STRATEGIES = STRATEGIES.filter_entries("strategy", lambda entry: entry.solve)
OPTIMIZE_STRATEGIES = STRATEGIES.filter_entries("strategy", lambda entry: entry.optimize)
