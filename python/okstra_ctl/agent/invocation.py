"""The invocation contract under its public import path. `okstra_core.invocation` has the rules."""

from okstra_core import InvocationError
from okstra_core.invocation import (
    complete,
    materialize,
    materialize_result,
    snapshot_duties,
    verified_prompt,
    verify,
    verify_completion,
    verify_many,
)

__all__ = [
    "InvocationError",
    "complete",
    "materialize",
    "materialize_result",
    "snapshot_duties",
    "verified_prompt",
    "verify",
    "verify_completion",
    "verify_many",
]
