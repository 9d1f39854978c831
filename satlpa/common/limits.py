"""Limits on the size of a formula. They keep every index within 32 bits."""

from satlpa.common.errors import SatlpaError, require

MAX_VARIABLES = 250_000_000
MAX_CLAUSES = 1_000_000_000
MAX_LITERALS = 2_000_000_000
MAX_FILES = 10_000_000
MAX_COUNT = 10**15
MAX_CONFLICTS = 2_000_000_000
DEFAULT_CONFLICTS = 20_000
"""CaDiCaL's conflict limit when it measures hardness."""
MAX_WEIGHT = 2**63 - 1
MAX_TOTAL_WEIGHT = 2**64 - 2


def check_count(name: str, count: float) -> None:
    """Raise `UsageError` if `count`, the value of the option `name`, exceeds `MAX_COUNT`."""
    require(count <= MAX_COUNT, f"{name} is above the limit of {MAX_COUNT:,}")


def check_size(variables: float = 0, clauses: float = 0, literals: float = 0) -> None:
    """Raise `SatlpaError` if the count of `variables`, `clauses` or `literals` is too large."""
    for name, count, limit in (
        ("variables", variables, MAX_VARIABLES),
        ("clauses", clauses, MAX_CLAUSES),
        ("literals", literals, MAX_LITERALS),
    ):
        if count > limit:
            formatted_count = f"{int(count):,}" if count < 10**18 else "over 10^18"
            raise SatlpaError(f"{formatted_count} {name} is above the limit of {limit:,} {name}")
