"""The study's history on the page: its list, undoing, and what a refused change shows."""
