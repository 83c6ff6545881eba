"""Corrections of a saved study.

What is stored stays raw. Each correction is an entry of one record (`record.py`), and all are
applied when the study is opened, so removing an entry undoes it exactly.
"""
