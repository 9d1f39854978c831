"""The registry's entries for the families with linear constraints."""

from satlpa.generators.families.entry import FamilyEntry, create_fraction_parameter
from satlpa.generators.families.parameters import Parameter


def _create_count(name: str, help: str, default: int | None = None, minimum: int = 1) -> Parameter:
    return Parameter(name, (f"--{name.replace('_', '-')}",), help, minimum=minimum, default=default)


def _create_max_weight(subject: str) -> Parameter:
    help = f"Draw the cost of {subject} from 0 to this number."
    return Parameter("max_weight", ("--max-weight",), help, maximum=10**9, default=9)


def _create_entry(
    module: str, summary: str, example: str, *parameters: Parameter, weighted: bool = True
) -> FamilyEntry:
    target = f"satlpa.generators.families.linear.{module}:generate_{module}"
    return FamilyEntry(
        target, summary, example, parameters, weighted=weighted, satisfiable=True, linear=True
    )


LINEAR_FAMILIES = {
    "rostering": _create_entry(
        "rostering",
        "Give nurses their shifts, at the least preference cost. Each shift needs enough nurses. "
        "Each nurse has limits on the workload, on late shifts and on consecutive days, and never "
        "starts earlier than on the day before.",
        "--nurses 30",
        _create_count("nurses", "Plan for this many nurses."),
        _create_count("days", "Plan this many days.", 28),
        _create_count("shifts", "Give a day this many shifts.", 3),
        create_fraction_parameter(
            "cover",
            ("--cover",),
            "Demand this fraction (0 to 1) of the nurses that a hidden roster has in each shift.",
            default=0.95,
        ),
        _create_max_weight("each nurse in each shift"),
    ),
    "timetabling": _create_entry(
        "timetabling",
        "Give each exam a time slot, at the least preference cost. No student may have two exams "
        "in one slot, and each slot has limited rooms and seats.",
        "--exams 100",
        _create_count("exams", "Plan this many exams."),
        _create_count("slots", "Offer this many time slots.", 14),
        Parameter(
            "students",
            ("--students",),
            "Enrol this many students, in four exams each.",
            derived="2 times exams",
        ),
        _create_max_weight("each exam in each slot"),
    ),
    "facility-location": _create_entry(
        "facility_location",
        "Open facilities, and serve each customer from one of them. A facility has a capacity and "
        "an opening cost, and serving a customer costs its demand times the distance.",
        "--facilities 20 --customers 80",
        _create_count("facilities", "Offer this many facilities."),
        _create_count("customers", "Serve this many customers."),
        Parameter(
            "capacity",
            ("--capacity",),
            "Give all the facilities together this many times the total demand.",
            float,
            maximum=1000,
            default=3.0,
        ),
    ),
    "bin-packing": _create_entry(
        "bin_packing",
        "Put items into as few bins as possible. The items were cut from bins in threes.",
        "--items 60",
        _create_count("items", "Pack this many items."),
        Parameter(
            "capacity",
            ("--capacity",),
            "Give each bin this capacity.",
            minimum=3,
            maximum=10**9,
            default=1000,
        ),
        create_fraction_parameter(
            "fill",
            ("--fill",),
            "Cut three items from this fraction (0 to 1) of a bin.",
            default=0.995,
        ),
    ),
    "assignment": _create_entry(
        "assignment",
        "Give each job to one agent, at the least cost. This is generalised assignment: each agent "
        "has a capacity, and a job's size and cost depend on the agent.",
        "--agents 10 --jobs-per-agent 10",
        _create_count("agents", "Use this many agents."),
        _create_count("jobs_per_agent", "Make this many jobs for each agent.", 10),
        create_fraction_parameter(
            "capacity",
            ("--capacity",),
            "Give an agent this fraction (0 to 1) of its load under a random assignment.",
            default=0.8,
        ),
    ),
    "knapsack": _create_entry(
        "knapsack",
        "Choose the most valuable items that fit several capacities. The objective to minimise is "
        "minus their value.",
        "--items 100 --dimensions 10",
        _create_count("items", "Offer this many items."),
        _create_count("dimensions", "Limit this many resources.", 10),
        create_fraction_parameter(
            "capacity",
            ("--capacity",),
            "Give each resource this fraction (0 to 1) of what all the items need.",
            default=0.25,
        ),
    ),
    "set-partitioning": _create_entry(
        "set_partitioning",
        "Choose sets that hold each element exactly once, at the least cost. Each element also has "
        "an expensive set of its own.",
        "--sets 1000 --elements 100",
        _create_count("sets", "Make this many random sets to choose from."),
        _create_count("elements", "Make this many elements.", minimum=2),
        _create_count("max_size", "Put from 2 to this many elements in a set.", 8, minimum=2),
    ),
    "planted-cardinality": _create_entry(
        "planted_cardinality",
        "Generate random cardinality constraints that a hidden model satisfies. Each needs a "
        "number of its k literals to be true. There is no objective.",
        "-n 500 --ratio 10",
        Parameter("n", ("-n", "--variables"), "Use this many variables."),
        Parameter(
            "m",
            ("-m", "--constraints"),
            "Make this many constraints.",
            minimum=0,
            derived="ratio times n",
        ),
        Parameter(
            "ratio",
            ("--ratio",),
            "Make this many constraints per variable, instead of giving their number.",
            float,
            minimum=0,
            derived="m / n",
        ),
        Parameter(
            "k", ("-k",), "Put this many literals in each constraint.", minimum=2, default=10
        ),
        _create_count("at_least", "Require this many true literals, at most half of k.", 3),
        weighted=False,
    ),
}
