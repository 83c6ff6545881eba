"""The Data page's tab for correcting a saved study.

A correction that is being tried is in the view, under keys that start with `correct.`. Each part
turns its keys into corrections, which the preview shows and `saving` records.
"""
