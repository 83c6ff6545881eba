"""Results kept under keys made from content, and shared by every process of one home."""

from heatdash.cache.keys import digest, file_digest
from heatdash.cache.memo import cached, clear_cache, compartment, shared_cache

__all__ = ["cached", "clear_cache", "compartment", "digest", "file_digest", "shared_cache"]
