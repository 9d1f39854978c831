"""Every operation, in the order in which a round runs them."""

from dataclasses import dataclass

from satlpa.common.registry import Entry, Registry


@dataclass(frozen=True)
class OperationEntry(Entry):
    """`target` is a function from a `Formula` and a `Scope` to a `Change`."""

    title: str
    report: str
    """What it did, with {} for the amount and a singular noun at the end."""
    share_of: str
    """What its share counts. In `--help`, these words follow "the"."""
    share: float = 1.0
    """The default share."""
    soft: bool = False
    """Whether it is given the soft clauses of a weighted formula, and not the hard ones."""


OPERATIONS = Registry(
    "operation",
    {
        "up": OperationEntry(
            "satlpa.augmentations.propagation:propagate_units",
            title="unit propagation",
            report="fixed {} variable",
            share_of="variables that it may fix, out of all variables",
        ),
        "pl": OperationEntry(
            "satlpa.augmentations.pure:eliminate_pure",
            title="pure literal elimination",
            report="fixed {} variable",
            share_of="variables that it may fix, out of all variables",
        ),
        "au": OperationEntry(
            "satlpa.augmentations.unit_addition:add_units",
            title="adding unit clauses on new variables",
            report="added {} variable",
            share_of="new variables per old variable",
            share=0.05,
        ),
        "ve": OperationEntry(
            "satlpa.augmentations.elimination:eliminate_variables",
            title="variable elimination",
            report="eliminated {} variable",
            share_of="variables that it eliminates, out of all variables",
            share=0.02,
        ),
        "cr": OperationEntry(
            "satlpa.augmentations.resolution:add_resolvents",
            title="adding random resolvents",
            report="added {} resolvent",
            share_of="new clauses per old clause",
            share=0.2,
        ),
        "sc": OperationEntry(
            "satlpa.augmentations.subsumption:remove_subsumed",
            title="subsumed clause elimination",
            report="removed {} clause",
            share_of="clauses that it may remove, out of all clauses",
        ),
        "st": OperationEntry(
            "satlpa.augmentations.strengthening:strengthen_clauses",
            title="strengthening clauses",
            report="removed {} literal",
            share_of="literals that it may remove, per clause of the formula",
        ),
        "be": OperationEntry(
            "satlpa.augmentations.blocked:remove_blocked",
            title="blocked clause elimination",
            report="removed {} clause",
            share_of="clauses that it may remove, out of all clauses",
        ),
        "xd": OperationEntry(
            "satlpa.augmentations.parity:define_parities",
            title="defining new variables as parities of two others",
            report="added {} variable",
            share_of="new variables per old variable",
            share=0.05,
        ),
        "va": OperationEntry(
            "satlpa.augmentations.variable_addition:add_variables",
            title="bounded variable addition",
            report="added {} variable",
            share_of="new variables per old variable",
            share=0.05,
        ),
        "gd": OperationEntry(
            "satlpa.augmentations.gates:define_gates",
            title="defining new variables as gates of two literals",
            report="added {} variable",
            share_of="new variables per old variable",
            share=0.05,
        ),
        "sp": OperationEntry(
            "satlpa.augmentations.splitting:split_clauses",
            title="splitting clauses in two with new variables",
            report="split {} clause",
            share_of="clauses that it splits, out of those with 4 or more literals",
            share=0.05,
        ),
        "ba": OperationEntry(
            "satlpa.augmentations.blocked:add_blocked",
            title="adding blocked clauses",
            report="added {} clause",
            share_of="new clauses per old clause",
            share=0.05,
        ),
        "mm": OperationEntry(
            "satlpa.augmentations.soft:merge_soft",
            title="merging soft clauses",
            report="merged {} pair",
            share_of="pairs of soft clauses that it may merge, per soft clause",
            soft=True,
        ),
        "mr": OperationEntry(
            "satlpa.augmentations.soft:resolve_soft",
            title="MaxSAT resolution of soft clauses",
            report="resolved {} pair",
            share_of="pairs of soft clauses that it resolves, per soft clause",
            share=0.05,
            soft=True,
        ),
        "ms": OperationEntry(
            "satlpa.augmentations.soft:split_soft",
            title="splitting soft clauses",
            report="split {} clause",
            share_of="soft clauses that it splits, out of all soft clauses",
            share=0.05,
            soft=True,
        ),
    },
)
