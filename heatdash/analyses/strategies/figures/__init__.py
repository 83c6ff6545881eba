"""Figures and tables of viewing strategies."""
