"""The one loop that gives time slices to a portfolio's subsolvers."""

import math
import time

from satlpa.search.presets import Preset
from satlpa.search.scheduler import ProportionalShareScheduler
from satlpa.search.subsolver import SearchContext

_MIN_SLICE_SECONDS, _MAX_SLICE_SECONDS, _SLICE_FRACTION = 0.02, 0.25, 0.03
"""A slice is this fraction of the elapsed time, within these limits."""
_PROOF_HORIZON = 0.15
"""A higher bound is a gain if, at its rate, it meets the cost in this fraction of the time."""


def run_preset(preset: Preset, context: SearchContext) -> None:
    """Run the subsolvers of `context` through the phases of `preset`."""
    with context.cleanup:
        if preset.is_batched:
            for subsolver in context.subsolvers.values():
                subsolver.run_time_slice(math.inf)
            return
        scheduler, context.state.merges_assignments = (
            ProportionalShareScheduler(),
            preset.is_adaptive,
        )
        previous: dict[str, float] = {}
        while context.should_continue() and (weights := preset.get_base_weights(context)):
            for name in previous.keys() - weights:  # No later phase has it again.
                context.subsolvers[name].release_resources()
            previous = weights
            _run_next_slice(context, scheduler, weights, preset.is_adaptive)
        context.state.ensure_incumbent()
        context.update_clocks(context.states)
    context.state.append_trace_entry()


def _run_next_slice(
    context: SearchContext,
    scheduler: ProportionalShareScheduler,
    base_weights: dict[str, float],
    is_adaptive: bool,
) -> None:
    state, subsolvers, latencies = context.state, context.subsolvers, {}
    budget = min(
        max(_MIN_SLICE_SECONDS, _SLICE_FRACTION * context.used_seconds), _MAX_SLICE_SECONDS
    )
    budget = min(budget, max(0.002, (context.time_limit - state.seconds) / 2))
    for name in base_weights:
        if subsolvers[name].is_concurrent:
            subsolvers[name].run_time_slice(budget)
        else:  # In a race, the others are given their time before a slice that may overrun.
            latencies[name] = 0.0 if is_adaptive else subsolvers[name].latency_seconds
    if not latencies:
        return time.sleep(budget / 2)
    name, cost, bound = scheduler.select_subsolver(latencies), state.cost, state.lower_bound
    used, gain = subsolvers[name].run_time_slice(budget), 0
    context.used_seconds += used
    if is_adaptive and cost is not None and state.cost is not None:
        rise, horizon = state.lower_bound - bound, _PROOF_HORIZON * context.used_seconds
        gain = cost - state.cost + rise * (rise * horizon >= (cost - bound) * used)
    scheduler.record_slice(name, base_weights[name], used, gain)
