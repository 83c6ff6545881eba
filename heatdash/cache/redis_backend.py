"""The cache in Redis. While Redis is away, everything is a miss."""

import logging
import time
from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from typing import Any

from flask import Flask
from flask_caching.backends.rediscache import RedisCache
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from heatdash.cache.backend import CheckedSerializer
from heatdash.errors import HeatdashError

TIMEOUT_SECONDS = 2
_PAUSE_SECONDS = 3
# Under `maxmemory-policy volatile-lru`, what expires may be evicted and the queue of jobs may not.
_KEPT_SECONDS = 7 * 24 * 3600


@cache
def client(url: str) -> Redis:
    try:
        return Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),  # once, for a connection that a restart has closed
        )
    except ValueError as error:
        raise HeatdashError("HEATDASH_REDIS_URL must look like redis://host:6379/0.") from error


class _CheckedBytes:
    def dumps(self, value: Any) -> bytes:
        CheckedSerializer().dump(value, content := BytesIO())
        return content.getvalue()

    def loads(self, content: bytes | None) -> Any:
        return CheckedSerializer().load(BytesIO(content or b""))


class ForgivingRedisCache(RedisCache):
    serializer: Any = _CheckedBytes()
    _paused_until = 0.0

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: Any, kwargs: Any) -> RedisCache:
        connection = client(config["CACHE_REDIS_URL"])
        return cls(connection, default_timeout=_KEPT_SECONDS, key_prefix="heatdash:cache:")

    def get(self, key: str) -> Any:
        return self._attempt(partial(super().get, key))

    def has(self, key: str) -> bool:
        return bool(self._attempt(partial(super().has, key)))

    def set(self, key: str, value: Any, timeout: Any = None) -> bool:
        return bool(self._attempt(partial(super().set, key, value, timeout)))

    def delete(self, key: str) -> bool:
        return bool(self._attempt(partial(super().delete, key)))

    def _attempt(self, command: Callable[[], Any]) -> Any:
        """After a failure it pauses, so that a page does not wait once for each of its results."""
        if time.monotonic() < self._paused_until:
            return None
        try:
            return command()
        except RedisError as error:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            logging.getLogger(__name__).warning("Working without the cache in Redis: %s", error)
            return None
