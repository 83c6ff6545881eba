"""Single maps, their means and modes, and who is like whom (Angeles et al. 2023)."""
