"""The cards on the order of gaze."""
