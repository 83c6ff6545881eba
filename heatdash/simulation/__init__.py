"""The built-in study: simulated people looking at warning labels on waterpipes."""

from heatdash.simulation.truth import Truth
from heatdash.simulation.waterpipe import NAME, simulate_waterpipe, simulate_with_truth

__all__ = ["NAME", "Truth", "simulate_waterpipe", "simulate_with_truth"]
