"""okstra's rules, in Rust: convergence, invocation digests and report rendering."""

from okstra_core._errors import (
    ConvergenceError,
    InvocationError,
    JsonError,
    OkstraError,
    ReportError,
    StoreError,
)
from okstra_core._native import __version__, canonical_json, digest_bytes, digest_files, digest_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from okstra_core import convergence as convergence
    from okstra_core import invocation as invocation
    from okstra_core import report as report
else:

    def __getattr__(name: str) -> object:
        """Imports a part on first use, so that a caller pays only for those that it needs."""
        if name not in ("convergence", "invocation", "report"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return __import__(f"{__name__}.{name}", fromlist=[name])


__all__ = [
    "ConvergenceError",
    "InvocationError",
    "JsonError",
    "OkstraError",
    "ReportError",
    "StoreError",
    "__version__",
    "canonical_json",
    "digest_bytes",
    "digest_files",
    "digest_json",
]
