"""Erasing a participant who has withdrawn consent, from everything that heatdash keeps."""

from heatdash.erasing.participant import OUT_OF_REACH, erasable, erase_again, erase_participant

__all__ = ["OUT_OF_REACH", "erasable", "erase_again", "erase_participant"]
