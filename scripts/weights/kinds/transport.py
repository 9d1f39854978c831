"""Transport: trucks carry parcels between locations on a ring road with a few short cuts."""

from functools import partial
from itertools import product
from random import Random

from satlpa import Formula
from scripts.weights.kinds.encoding import Encoding
from scripts.weights.kinds.planning import unroll_plan


def draw_transport(rng: Random) -> Formula:
    """Loading and unloading either have variables of their own, or show only in the states."""
    locations, trucks, parcels = (
        range(rng.randint(5, 8)),
        range(rng.randint(2, 3)),
        rng.randint(5, 9),
    )
    roads = [{v, (v + 1) % len(locations), (v - 1) % len(locations)} for v in locations]
    for _ in range(rng.randint(0, 2)):
        u, v = rng.sample(locations, 2)
        roads[u].add(v)
        roads[v].add(u)
    routes = [rng.sample(locations, 2) for _ in range(parcels)]
    cnf, with_actions = Encoding(ladder=rng.random() < 0.2), rng.random() < 0.5
    stands, lies, rides = (partial(cnf.get_variable, name) for name in ("stands", "lies", "rides"))

    def add_state(t: int) -> None:
        for c in trucks:
            cnf.add_exactly_one([stands(t, c, v) for v in locations])
        for p in range(parcels):
            cnf.add_exactly_one(
                [lies(t, p, v) for v in locations] + [rides(t, p, c) for c in trucks]
            )

    def transfer(before: int, after: int, waiting: list[int]) -> int:
        """Let a parcel change its state while a truck waits. Return a literal that says it did."""
        if not with_actions:
            cnf.add_clauses((-before, -after, need) for need in waiting)
            return after
        action = cnf.add_variable()
        cnf.add_clauses((-action, need) for need in (before, after, *waiting))
        return action

    def add_step(t: int) -> None:
        add_state(t + 1)
        for c, v in product(trucks, locations):
            cnf.add_clause(-stands(t, c, v), *(stands(t + 1, c, u) for u in sorted(roads[v])))
        for p in range(parcels):
            loads, unloads = {}, {}
            for c, v in product(trucks, locations):
                waiting = [stands(t, c, v), stands(t + 1, c, v)]
                loads[c, v] = transfer(lies(t, p, v), rides(t + 1, p, c), waiting)
                unloads[c, v] = transfer(rides(t, p, c), lies(t + 1, p, v), waiting)
            for v in locations:
                cnf.add_clause(-lies(t, p, v), lies(t + 1, p, v), *(loads[c, v] for c in trucks))
            for c in trucks:
                cnf.add_clause(
                    -rides(t, p, c), rides(t + 1, p, c), *(unloads[c, v] for v in locations)
                )

    add_state(0)
    cnf.add_clauses([stands(0, c, rng.choice(locations))] for c in trucks)
    cnf.add_clauses([lies(0, p, origin)] for p, (origin, _) in enumerate(routes))
    return unroll_plan(
        rng, cnf, add_step, lambda t: [lies(t, p, v) for p, (_, v) in enumerate(routes)]
    )
