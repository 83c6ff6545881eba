"""Options for numba."""

from typing import Any

# Functions that only compiled code calls need no wrappers, which take long to compile.
INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
