"""Each feature against a slow computation from plain lists of clauses. Literals are codes."""

import itertools
import math
import random

import numpy as np
import pytest

from satlpa import Formula
from satlpa.generators.g2sat.features import COLUMN, MAX_MEMBERS
from satlpa.generators.g2sat.partial_formula import create_partial_formula
from satlpa.generators.g2sat.proposals import create_sources, extract_examples
from satlpa.generators.g2sat.template import classify_lengths, create_template
from satlpa.runtime.jit.random import create_rng

VARIABLE_COUNT = 24
DISTANCES = ["in_subcommunity", "in_community", "outside"]


def compress_range(x):
    x = max(-16, min(16, x))
    return x / math.sqrt(abs(x) + 1) / 2


def get_distance(u, v):
    """Subcommunities have four variables, and communities twelve."""
    return 0 if u // 4 == v // 4 else 1 if u // 12 == v // 12 else 2


def get_literal_distance(a, b):
    return int(a // 20 != b // 20)


def classify_clause(clause):
    return int(classify_lengths(len(clause)))


class Graph:
    """What some clauses, whole or partial, give each variable and literal."""

    def __init__(self, clauses):
        self.pairs = [pair for c in clauses for pair in itertools.permutations(c, 2)]
        self.met = [[b // 2 for a, b in self.pairs if a // 2 == v] for v in range(VARIABLE_COUNT)]
        self.neighbours = [set(met) for met in self.met]
        self.cooccurrences = np.array(
            [self.count_by_distance(v, met) for v, met in enumerate(self.met)]
        )
        self.degrees = np.array(
            [self.count_by_distance(v, n) for v, n in enumerate(self.neighbours)]
        )
        self.triangles = np.array(
            [sum(len(n & self.neighbours[u]) for u in n) // 2 for n in self.neighbours]
        )
        self.literal_degrees = np.zeros((2 * VARIABLE_COUNT, 2), int)
        for a, b in set(self.pairs):
            self.literal_degrees[a, get_literal_distance(a, b)] += 1

    @staticmethod
    def count_by_distance(v, others):
        return [sum(get_distance(u, v) == d for u in others) for d in range(3)]


class ReferenceFeatures:
    """A partial formula with the clauses `done` of `whole`, and the `start` of the next."""

    def __init__(self, real, whole, done, start):
        self.real, self.whole, self.done, self.start = real, whole, done, start
        self.clause, self.members = whole[len(done)], start[-MAX_MEMBERS:]
        self.graph = graph = Graph([*done, start])
        self.neighbour_deficit = real.degrees - graph.degrees
        self.cooccurrence_deficit = real.cooccurrences - graph.cooccurrences
        self.literal_deficit = real.literal_degrees - graph.literal_degrees
        self.triangle_deficit = real.triangles - graph.triangles
        self.placed = [x for clause in [*done, start] for x in clause]
        self.remaining = [(x, classify_clause(clause)) for clause in whole for x in clause][
            len(self.placed) :
        ]

    def count_remaining(self, literals, of_kinds=range(4)):
        return sum(x in literals and k in of_kinds for x, k in self.remaining)

    def compute_clustering(self, triangles, v):
        degree = len(self.real.neighbours[v])
        return 2 * triangles[v] / (1 + degree * (degree - 1))

    def compute_surplus(self, v, gained):
        return compress_range(
            gained - self.triangle_deficit[v] / max(1, abs(self.neighbour_deficit[v]).sum())
        )

    def compute_member_features(self, x, member):
        """The features that are means over the members."""
        u, v, graph = member // 2, x // 2, self.graph
        d, far = get_distance(u, v), get_literal_distance(x, member)
        candidate_values, other_values = graph.neighbours[v], graph.neighbours[u]
        common, non_neighbour, new = (
            candidate_values & other_values,
            u not in candidate_values,
            (x, member) not in graph.pairs,
        )
        overlap = len(common) / max(1, min(len(candidate_values), len(other_values)))
        deficit, cooccurrences = self.neighbour_deficit[u, d], self.cooccurrence_deficit[u, d]
        novelty, literals = (
            compress_range(4 * deficit / max(1, cooccurrences)),
            self.literal_deficit[member, far],
        )
        clustering_deficit = sum(self.compute_clustering(self.triangle_deficit, w) for w in common)
        return dict(
            closure=non_neighbour * compress_range(2 * clustering_deficit),
            member_in_subcommunity=d == 0,
            member_outside=d == 2,
            member_literal_outside=far,
            member_has_same_sign=x % 2 == member % 2,
            member_is_non_neighbour=non_neighbour,
            member_past_cooccurrences=compress_range(graph.met[v].count(u)),
            member_is_new_literal=new,
            member_overlap=overlap,
            member_common_neighbours=compress_range(len(common)),
            member_met_negated_candidate=(member, x ^ 1) in graph.pairs,
            negated_member_met_candidate=(member ^ 1, x) in graph.pairs,
            negated_member_met_negated_candidate=(member ^ 1, x ^ 1) in graph.pairs,
            member_degree_gap=abs(
                compress_range(len(candidate_values) / 8) - compress_range(len(other_values) / 8)
            ),
            member_no_cooccurrence_deficit=cooccurrences <= 0,
            member_cooccurrence_deficit_fraction=compress_range(
                8 * cooccurrences / (1 + abs(self.cooccurrence_deficit[u]).sum())
            ),
            non_neighbour_neighbour_deficit=non_neighbour * compress_range(deficit - 0.5),
            non_neighbour_no_neighbour_deficit=non_neighbour and deficit <= 0,
            non_neighbour_novelty=non_neighbour * novelty,
            non_neighbour_overlap=non_neighbour * overlap,
            non_neighbour_closes_no_triangle=non_neighbour and not common,
            non_neighbour_triangle_surplus=non_neighbour * self.compute_surplus(u, len(common)),
            neighbour_novelty=(not non_neighbour) * novelty,
            neighbour_needs_non_neighbours=not non_neighbour and 0 < cooccurrences <= deficit,
            new_literal_neighbour_deficit=new * compress_range(literals - 0.5),
            new_literal_no_neighbour_deficit=new and literals <= 0,
            new_literal_novelty=new
            * compress_range(4 * literals / (self.count_remaining([member]) + 1)),
        )

    def compute_gain_features(self, x):
        """What the merge adds, and the candidate's deficits after it."""
        v, graph, found = x // 2, self.graph, {}
        members = [member // 2 for member in self.members]
        non_neighbours = [u for u in members if u not in graph.neighbours[v]]
        known = [u for u in members if u in graph.neighbours[v]]
        met, new = Graph.count_by_distance(v, members), Graph.count_by_distance(v, non_neighbours)
        deficit, cooccurrences = self.neighbour_deficit[v] - new, self.cooccurrence_deficit[v] - met
        all_cooccurrences = 1 + abs(self.cooccurrence_deficit[v]).sum()
        for d, where in enumerate(DISTANCES):
            found[f"cooccurrences_{where}"] = compress_range(met[d])
            found[f"new_neighbours_{where}"] = compress_range(new[d])
            found[f"neighbour_deficit_{where}"] = compress_range(deficit[d])
            found[f"cooccurrence_deficit_fraction_{where}"] = cooccurrences[d] / all_cooccurrences
        fresh = [get_literal_distance(x, m) for m in self.members if (x, m) not in graph.pairs]
        new_literals = [fresh.count(0), fresh.count(1)]
        literals = self.literal_deficit[x] - new_literals
        for d, where in enumerate(["inside", "outside"]):
            found[f"new_literal_neighbours_{where}"] = compress_range(new_literals[d])
            found[f"literal_novelty_{where}"] = compress_range(
                4 * literals[d] / self.count_remaining([x])
            )

        def count_excess(gained, owed_after):
            return [min(n, max(0, -after)) for n, after in zip(gained, owed_after, strict=True)]

        def average_at(some, values):
            return sum(compress_range(values[get_distance(u, v)]) for u in some) / len(members)

        triangles = sum(len(graph.neighbours[u] & graph.neighbours[v]) for u in non_neighbours)
        saturated_count = sum(
            get_distance(u, v) == 2 and self.neighbour_deficit[u, 2] <= 0 for u in non_neighbours
        )
        return found | dict(
            excess=saturated_count + count_excess(new, deficit)[2],
            new_triangles=compress_range(triangles),
            triangle_surplus=self.compute_surplus(v, triangles / len(members)),
            neighbour_excess=sum(map(compress_range, count_excess(new, deficit))),
            cooccurrence_excess=sum(map(compress_range, count_excess(met, cooccurrences))),
            literal_neighbour_excess=sum(map(compress_range, count_excess(new_literals, literals))),
            cooccurrence_deficit_fraction=average_at(
                members, 8 * (cooccurrences + 1) / all_cooccurrences
            ),
            novelty_at_non_neighbours=average_at(
                non_neighbours, 4 * (deficit + 1) / np.maximum(1, cooccurrences + 1)
            ),
            novelty_at_neighbours=average_at(known, 4 * deficit / np.maximum(1, cooccurrences + 1)),
            neighbour_deficit_at_non_neighbours=average_at(non_neighbours, deficit),
            cooccurrence_deficit_at_members=average_at(members, cooccurrences),
        )

    def compute_clause_features(self, x):
        v, merged = x // 2, {*self.start, x}
        completes = len(merged) == len(self.clause)
        twins = [merged ^ {y, y ^ 1} for y in [*self.members, x]]
        done_variables = [{y // 2 for y in clause} for clause in self.done]
        left, placed = self.count_remaining([x, x ^ 1]), sum(y // 2 == v for y in self.placed)
        return dict(
            completes_clause=completes,
            repeats_variables=completes and {y // 2 for y in merged} in done_variables,
            has_one_sign_variant=completes and any(set(clause) in twins for clause in self.done),
            is_second_literal=len(self.start) == 1,
            literals_so_far=compress_range(len(self.start)),
            clause_length=compress_range(len(self.clause) - 3),
            clause_is_binary=len(self.clause) == 2,
            remaining_for_this_kind=compress_range(
                self.count_remaining([x], [classify_clause(self.clause)])
            ),
            fraction_remaining_with_this_sign=self.count_remaining([x]) / left,
            occurrences_remaining=compress_range(left / 4),
            occurrences_placed=compress_range(placed),
            fraction_placed=placed / (placed + left),
            template_degree=compress_range(len(self.real.neighbours[v]) / 8),
            template_clustering=4 * self.compute_clustering(self.real.triangles, v) - 2,
            clustering_deficit=4 * self.compute_clustering(self.triangle_deficit, v),
            progress=len(self.placed) / sum(map(len, self.whole)),
        )

    def compute_leader_features(self, x):
        leader = self.start[0]
        u, met = leader // 2, self.graph.met[leader // 2].count(x // 2)
        other_values = [self.count_remaining([leader, leader ^ 1], [k]) for k in (1, 2, 3)]
        candidate_values = [
            self.count_remaining([x, x ^ 1], [k]) - (k == classify_clause(self.clause))
            for k in (1, 2, 3)
        ]
        deficit = self.neighbour_deficit[u].sum()
        novelty = np.clip(2 * deficit / max(1, abs(self.cooccurrence_deficit[u]).sum()), 0, 2)
        return dict(
            leader_is_neighbour=met > 0,
            leader_past_cooccurrences=compress_range(met),
            leader_clauses_joinable=(sum(map(min, candidate_values, other_values)) + 1)
            / (sum(other_values) + 1),
            leader_future_clauses=compress_range(sum(other_values)),
            leader_neighbour_deficit=compress_range(deficit),
            leader_novelty=novelty,
            leader_novelty_if_non_neighbour=0 if met else novelty,
            leader_template_degree=compress_range(len(self.real.neighbours[u]) - 3),
            leader_template_clustering=4 * self.compute_clustering(self.real.triangles, u) - 2,
            leader_clustering_deficit=4 * self.compute_clustering(self.triangle_deficit, u),
        )

    def compute_features(self, x):
        each = [self.compute_member_features(x, member) for member in self.members]
        means = {name: sum(float(one[name]) for one in each) / len(each) for name in each[0]}
        found = (
            means
            | self.compute_gain_features(x)
            | self.compute_clause_features(x)
            | self.compute_leader_features(x)
        )
        return [float(found[name]) for name in COLUMN._fields]


def generate_clauses(seed):
    """Clauses of every kind, with one too long to compare whole, and two that repeat variables."""
    rng, lengths = random.Random(seed), [1, 2, 3, 2, 4, 3, 5, 3, MAX_MEMBERS + 3, *[2, 3, 3] * 5]
    clauses = [
        [2 * v + rng.randrange(2) for v in rng.sample(range(VARIABLE_COUNT), n)] for n in lengths
    ]
    a, b, c = clauses[2]
    return [*clauses, [a ^ 1, b, c], [a, b ^ 1, c ^ 1], *([2 * v] for v in range(VARIABLE_COUNT))]


@pytest.fixture(scope="module")
def computed():
    """Return compiled and reference features of some candidates at each step of a formula.

    The template's counts come from another formula, so that some deficits become negative.
    """
    whole, real = generate_clauses(0), Graph(generate_clauses(1))
    formula = Formula.from_clauses([[(x // 2 + 1) * (-1) ** x for x in c] for c in whole])
    template = create_template(formula)._replace(
        subcommunity=np.arange(VARIABLE_COUNT) // 4,
        community=np.arange(VARIABLE_COUNT) // 12,
        literal_community=np.arange(2 * VARIABLE_COUNT) // 20,
        degrees=real.degrees.astype(np.int32),
        cooccurrences=real.cooccurrences.astype(np.int32),
        literal_degrees=real.literal_degrees.astype(np.int32),
        triangles=real.triangles.astype(np.int32),
    )
    partial_formula, codes = (
        create_partial_formula(template, formula.lengths),
        np.concatenate(whole, dtype=np.int32),
    )
    steps = [(whole[:c], clause[:i]) for c, clause in enumerate(whole) for i in range(len(clause))]
    is_example = np.array([len(start) > 0 for _, start in steps])
    proposed = extract_examples(
        template,
        partial_formula,
        create_sources(template, partial_formula),
        codes,
        is_example,
        create_rng(0),
    )
    actual, expected = [], []
    for step, candidates, rows in zip(
        itertools.compress(steps, is_example), *proposed, strict=True
    ):
        state = ReferenceFeatures(real, whole, *step)
        for literal, row in zip(candidates[:5].tolist(), rows, strict=False):
            if literal >= 0:
                actual.append(row)
                expected.append(state.compute_features(literal))
    return np.array(actual), np.array(expected)


@pytest.mark.parametrize("feature", COLUMN, ids=COLUMN._fields)
def test_a_feature_is_what_its_name_says(computed, feature):
    actual, expected = (table[:, feature] for table in computed)
    assert expected.min() < expected.max(), "the example must exercise the feature"
    np.testing.assert_allclose(actual, expected, atol=1e-5)
