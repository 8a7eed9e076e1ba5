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
