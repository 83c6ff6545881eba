"""The cards of mixed models, outcomes and power for a region."""
