"""Every family of formulas, with its parameters. The command line and Python both read this."""

from satlpa.common.registry import Registry
from satlpa.generators.families.entry import FamilyEntry, create_fraction_parameter
from satlpa.generators.families.linear.entries import LINEAR_FAMILIES
from satlpa.generators.families.parameters import Parameter

LABELS = ("sat", "unsat", "balanced")
"""What `only` may ask for."""
DEFAULT_ATTEMPTS = 1000
DEFAULT_TIME_LIMIT = 60.0


def _create_k_parameter(help: str) -> Parameter:
    return Parameter("k", ("-k",), help, default=3)


def _create_encoding_parameter(help: str) -> Parameter:
    choices = ("minimal", "extended")
    return Parameter("encoding", ("--encoding",), help, default="extended", choices=choices)


def _create_max_weight_parameter(of: str, default: int) -> Parameter:
    help = f"Draw the weight of {of} from 1 to this number."
    # At the limit on clauses, weights of this size still sum to less than 2^63.
    return Parameter("max_weight", ("--max-weight",), help, maximum=10**9, default=default)


_N = Parameter("n", ("-n", "--variables"), "Use this many variables.")
_CLAUSES = (
    Parameter(
        "m", ("-m", "--clauses"), "Make this many clauses.", minimum=0, derived="ratio times n"
    ),
    Parameter(
        "ratio",
        ("--ratio",),
        "Make this many clauses per variable, instead of giving their number.",
        float,
        minimum=0,
        derived="m / n",
    ),
)
_K = _create_k_parameter("Put this many literals in each clause.")
_NODES = Parameter("nodes", ("--nodes",), "Give the random graph this many nodes.")
_COLOR_ENCODING = _create_encoding_parameter(
    "The minimal encoding leaves out the clauses that allow a node at most one colour."
)
_LAST_NUMBER = Parameter("n", ("-n",), "Colour the numbers from 1 to this one.")
_GRAPH = (
    _NODES,
    create_fraction_parameter(
        "p", ("-p",), "Include each possible edge with this probability.", default=None
    ),
)

FAMILIES = Registry(
    "family",
    {
        "rand": FamilyEntry(
            "satlpa.generators.families.rand:generate_rand",
            summary="Generate uniform random k-SAT. Each clause has k random literals, and no "
            "two clauses are equal.",
            example="-n 100 -m 430",
            parameters=(_N, *_CLAUSES, _K),
        ),
        "domset": FamilyEntry(
            "satlpa.generators.families.domset:generate_domset",
            summary="Ask if a random graph has a dominating set of k nodes. A set is dominating "
            "if every other node has a neighbour in the set.",
            example="-k 3 --nodes 15 -p 0.3",
            parameters=(_create_k_parameter("Ask for a set of this many nodes."), *_GRAPH),
        ),
        "kclique": FamilyEntry(
            "satlpa.generators.families.kclique:generate_kclique",
            summary="Ask if a random graph has a clique of k nodes. In a clique, every two "
            "nodes are joined by an edge.",
            example="-k 3 --nodes 15 -p 0.2",
            parameters=(_create_k_parameter("Ask for a clique of this many nodes."), *_GRAPH),
        ),
        "kcolor": FamilyEntry(
            "satlpa.generators.families.kcolor:generate_kcolor",
            summary="Ask if a random graph can be coloured with k colours. Nodes that are "
            "joined by an edge must get different colours.",
            example="-k 3 --nodes 50 -p 0.08",
            parameters=(_create_k_parameter("Allow this many colours."), *_GRAPH),
        ),
        "vertex-cover": FamilyEntry(
            "satlpa.generators.families.vertex_cover:generate_vertex_cover",
            summary="Ask if k nodes of a random graph touch all its edges. Such a set of nodes "
            "is called a vertex cover.",
            example="-k 6 --nodes 12 -p 0.3",
            parameters=(_create_k_parameter("Ask for a cover of this many nodes."), *_GRAPH),
        ),
        "planted-color": FamilyEntry(
            "satlpa.generators.families.planted_color:generate_planted_color",
            summary="Colour a random graph that hides a k-colouring. The graph is built around "
            "that colouring, so the formula is always satisfiable. Its nodes have similar "
            "numbers of neighbours.",
            example="-k 3 --nodes 150 --degree 4.8",
            parameters=(
                _create_k_parameter("Allow this many colours."),
                _NODES,
                Parameter(
                    "degree",
                    ("--degree",),
                    "Give a node this many neighbours on average.",
                    float,
                    minimum=0,
                ),
                _COLOR_ENCODING,
            ),
            satisfiable=True,
        ),
        "dense-color": FamilyEntry(
            "satlpa.generators.families.dense_color:generate_dense_color",
            summary="Colour a dense graph with very few colours. The graph hides a colouring, as "
            "for planted-color, so the formula is always satisfiable. By default k is near the "
            "chromatic number of a random graph of the same density.",
            example="--nodes 60",
            parameters=(
                _NODES,
                create_fraction_parameter(
                    "p", ("-p",), "Include this fraction (0 to 1) of the possible edges.", 0.5
                ),
                Parameter(
                    "k", ("-k",), "Allow this many colours.", derived="near the chromatic number"
                ),
                _COLOR_ENCODING,
            ),
            satisfiable=True,
        ),
        "van-der-waerden": FamilyEntry(
            "satlpa.generators.families.van_der_waerden:generate_van_der_waerden",
            summary="Two-colour 1 to n without long arithmetic progressions. The formula is "
            "satisfiable if n is below the van der Waerden number of the two lengths. It does "
            "not depend on the seed.",
            example="-n 96 --first-length 3 --second-length 10",
            parameters=(
                _LAST_NUMBER,
                *(
                    Parameter(
                        f"{color}_length",
                        (f"--{color}-length",),
                        f"Forbid progressions of this length in the {color} colour.",
                        minimum=2,
                        default=5,
                    )
                    for color in ("first", "second")
                ),
            ),
        ),
        "pythagorean-triples": FamilyEntry(
            "satlpa.generators.families.pythagorean_triples:generate_pythagorean_triples",
            summary="Two-colour 1 to n with no Pythagorean triple in one colour. The formula is "
            "satisfiable up to n = 7824. It does not depend on the seed.",
            example="-n 5000",
            parameters=(_LAST_NUMBER,),
        ),
        "latin-square": FamilyEntry(
            "satlpa.generators.families.latin_square:generate_latin_square",
            summary="Fill the empty cells of a random Latin square. Each symbol must occur once "
            "in every row and column. The cells were erased from a full square, so the "
            "formula is always satisfiable.",
            example="-n 12 --holes 0.5",
            parameters=(
                Parameter(
                    "n", ("-n", "--order"), "Give the square this many rows, columns and symbols."
                ),
                Parameter(
                    "holes",
                    ("--holes",),
                    "Leave this fraction (0 to 1) of the cells empty.",
                    float,
                    minimum=0,
                    maximum=1,
                    derived="1.6 / n^0.45",
                ),
                _create_encoding_parameter(
                    "The extended encoding adds implied clauses, which help most solvers."
                ),
            ),
            satisfiable=True,
        ),
        "max-cut": FamilyEntry(
            "satlpa.generators.families.max_cut:generate_max_cut",
            summary="Split the nodes of a random graph into two groups. An edge is cut if it "
            "joins the groups, and the cost to minimise is the weight of the uncut edges.",
            example="--nodes 200 -p 0.05",
            parameters=(
                *_GRAPH,
                _create_max_weight_parameter("an edge", default=1),
                create_fraction_parameter(
                    "negative",
                    ("--negative",),
                    "Make each edge negative with this probability. A negative edge "
                    "costs its weight if it is cut.",
                    default=0.0,
                ),
            ),
            weighted=True,
            satisfiable=True,
        ),
        "independent-set": FamilyEntry(
            "satlpa.generators.families.independent_set:generate_independent_set",
            summary="Choose nodes of a random graph, no two of them adjacent. The cost to "
            "minimise is the weight of the nodes that are left out.",
            example="--nodes 200 -p 0.05",
            parameters=(*_GRAPH, _create_max_weight_parameter("a node", default=100)),
            weighted=True,
            satisfiable=True,
        ),
        "set-cover": FamilyEntry(
            "satlpa.generators.families.set_cover:generate_set_cover",
            summary="Choose among random sets, so as to cover every element. The cost to "
            "minimise is the weight of the chosen sets.",
            example="--sets 1000 --elements 200 -p 0.02",
            parameters=(
                Parameter("sets", ("--sets",), "Make this many sets to choose from."),
                Parameter("elements", ("--elements",), "Make this many elements to cover."),
                create_fraction_parameter(
                    "p",
                    ("-p",),
                    "Put each element in each set with this probability.",
                    default=None,
                ),
                _create_max_weight_parameter("a set", default=100),
            ),
            weighted=True,
            satisfiable=True,
        ),
        "sr": FamilyEntry(
            "satlpa.generators.families.sr:generate_sr",
            summary="Generate pairs of formulas that differ in one literal. Files 2i and 2i + 1 "
            "form a pair, and only the first is satisfiable. The network NeuroSAT was "
            "trained on such pairs.",
            example="-n 40 --count 100 -o pairs",
            parameters=(_N,),
            has_twins=True,
        ),
        "ca": FamilyEntry(
            "satlpa.generators.families.ca:generate_ca",
            summary="Generate random k-SAT whose variables form communities. This is the "
            "community attachment model. A community is a group of variables that share "
            "clauses mostly with each other. The modularity, from 0 to 1, says how strongly "
            "they do so. It is measured on the variable incidence graph (VIG), which joins "
            "two variables if they share a clause.",
            example="-n 1000 -m 4200 --communities 40 --modularity 0.8",
            parameters=(
                _N,
                *_CLAUSES,
                _K,
                Parameter(
                    "communities",
                    ("-c", "--communities"),
                    "Divide the variables into this many communities.",
                    derived="sqrt(n)",
                ),
                create_fraction_parameter(
                    "modularity", ("-Q", "--modularity"), "The modularity of the VIG.", default=0.8
                ),
            ),
        ),
        "ps": FamilyEntry(
            "satlpa.generators.families.ps:generate_ps",
            summary="Generate formulas of the popularity-similarity model. They are scale-free, "
            "which means that a few popular variables occur very often. They also have "
            "locality: variables and clauses get random places on a circle, and a clause "
            "prefers nearby variables.",
            example="-n 1000 -m 6000 --beta 0.7 --temperature 1.5",
            parameters=(
                _N,
                *_CLAUSES,
                Parameter(
                    "k",
                    ("-k",),
                    "Put this many literals in a clause on average.",
                    float,
                    minimum=2.2,
                    default=4.0,
                ),
                create_fraction_parameter(
                    "beta",
                    ("--beta",),
                    "A higher value (0 to 1) makes the variables' numbers of occurrences "
                    "more unequal.",
                    default=0.5,
                ),
                create_fraction_parameter(
                    "clause_beta",
                    ("--clause-beta",),
                    "A higher value (0 to 1) makes the clauses' lengths more unequal.",
                    default=0.0,
                ),
                Parameter(
                    "temperature",
                    ("-T", "--temperature"),
                    "A higher value weakens a clause's preference for nearby variables.",
                    float,
                    minimum=0.01,
                    maximum=10,
                    default=0.75,
                ),
            ),
        ),
        **LINEAR_FAMILIES,
    },
)
