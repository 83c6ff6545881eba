"""The address at which the manual gives the simulator."""

from heatdash.simulation import simulate_waterpipe, simulate_with_truth

__all__ = ["simulate_waterpipe", "simulate_with_truth"]
