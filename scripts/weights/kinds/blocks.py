"""The blocks world: restack towers of blocks, moving only those that have nothing on them."""

from functools import partial
from random import Random

from satlpa import Formula
from scripts.weights.kinds.encoding import Encoding
from scripts.weights.kinds.planning import unroll_plan

_TABLE = -1


def draw_blocks_world(rng: Random) -> Formula:
    """A step is either one move, named by its block and its target, or any compatible moves."""
    serial = rng.random() < 0.6
    n = rng.randint(9, 12) if serial else rng.randint(12, 16)
    world = _BlocksWorld(Encoding(ladder=rng.random() < 0.2), n)
    start, end = _draw_towers(rng, n), _draw_towers(rng, n)
    world.add_state(0)
    world.cnf.add_clauses([literal] for literal in world.get_tower_literals(start, 0))
    add_step = world.add_serial_step if serial else world.add_parallel_step
    return unroll_plan(rng, world.cnf, add_step, partial(world.get_tower_literals, end))


def _draw_towers(rng: Random, n: int) -> dict[int, int]:
    """What each block lies on."""
    order = rng.sample(range(n), n)
    below = [_TABLE, *(block if rng.random() < 0.8 else _TABLE for block in order[:-1])]
    return dict(zip(order, below, strict=True))


class _BlocksWorld:
    def __init__(self, cnf: Encoding, n: int) -> None:
        self.cnf, self.blocks = cnf, range(n)
        self.on, self.clear = partial(cnf.get_variable, "on"), partial(cnf.get_variable, "clear")

    def list_supports(self, x: int) -> list[int]:
        return [y for y in (_TABLE, *self.blocks) if y != x]

    def get_tower_literals(self, towers: dict[int, int], t: int) -> list[int]:
        return [self.on(t, x, y) for x, y in towers.items()]

    def add_state(self, t: int) -> None:
        """A block lies on one thing, and is either clear or under one block."""
        for x in self.blocks:
            self.cnf.add_exactly_one([self.on(t, x, y) for y in self.list_supports(x)])
            above = [self.on(t, y, x) for y in self.blocks if y != x]
            self.cnf.add_exactly_one([*above, self.clear(t, x)])

    def add_serial_step(self, t: int) -> None:
        """At most one block moves. It and its target are clear."""
        cnf, on = self.cnf, self.on
        self.add_state(t + 1)
        moved = [cnf.add_variable() for _ in self.blocks]
        target = {y: cnf.add_variable() for y in (_TABLE, *self.blocks)}
        cnf.add_at_most_one(moved)
        cnf.add_exactly_one(list(target.values()))
        for x in self.blocks:
            cnf.add_clause(-moved[x], self.clear(t, x))
            cnf.add_clause(-target[x], self.clear(t, x))
            cnf.add_clause(-moved[x], -target[x])
            for y in self.list_supports(x):
                cnf.add_clause(-moved[x], -target[y], on(t + 1, x, y))
                cnf.add_clause(moved[x], -on(t, x, y), on(t + 1, x, y))
                cnf.add_clause(moved[x], on(t, x, y), -on(t + 1, x, y))

    def add_parallel_step(self, t: int) -> None:
        """A block that moves is clear before and after, and its target was clear."""
        cnf, on = self.cnf, self.on
        self.add_state(t + 1)
        for x in self.blocks:
            moves = {y: cnf.add_variable() for y in self.list_supports(x)}
            for y, move in moves.items():
                needs = [self.clear(t, x), self.clear(t + 1, x), -on(t, x, y), on(t + 1, x, y)]
                if y != _TABLE:
                    needs.append(self.clear(t, y))
                cnf.add_clauses((-move, need) for need in needs)
                cnf.add_clause(on(t, x, y), -on(t + 1, x, y), move)
                cnf.add_clause(
                    -on(t, x, y), on(t + 1, x, y), *(m for m in moves.values() if m != move)
                )
