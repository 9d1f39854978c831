"""Solve a model's arrays with CP-SAT's eight workers: `python cpsat.py FILE.npz CPU_SECONDS`.

It prints an `o` line for each solution. It needs only OR-Tools, so any Python can run it.
"""

import itertools
import sys
import threading
import time

import numpy as np
from ortools.sat.python import cp_model


class CostPrinter(cp_model.CpSolverSolutionCallback):
    def on_solution_callback(self) -> None:
        if time.process_time() < deadline:
            print(f"o {round(self.objective_value)}", flush=True)


def stop_at_deadline() -> None:
    while time.process_time() < deadline:
        time.sleep(0.05)
    solver.stop_search()


if __name__ == "__main__":
    arrays, model, solver = dict(np.load(sys.argv[1])), cp_model.CpModel(), cp_model.CpSolver()
    variables = [model.new_bool_var("") for _ in range(np.abs(arrays["literals"]).max())]
    literals = [
        variables[n - 1] if n > 0 else ~variables[-n - 1] for n in arrays["literals"].tolist()
    ]
    objective = []
    for (begin, end), degree, weight in zip(
        itertools.pairwise(arrays["offsets"]), arrays["degrees"], arrays["weights"], strict=True
    ):
        total = cp_model.LinearExpr.weighted_sum(
            literals[begin:end], arrays["coefficients"][begin:end].tolist()
        )
        if weight == 0:
            model.add(total >= int(degree))
        elif end - begin == 1:
            objective.append(int(weight) * ~literals[begin])
        else:
            is_violated = model.new_bool_var("")
            model.add(total >= int(degree)).only_enforce_if(~is_violated)
            objective.append(int(weight) * is_violated)
    model.minimize(cp_model.LinearExpr.sum(objective))
    solver.parameters.num_workers, deadline = 8, time.process_time() + float(sys.argv[2])
    threading.Thread(target=stop_at_deadline, daemon=True).start()
    solver.solve(model, CostPrinter())
