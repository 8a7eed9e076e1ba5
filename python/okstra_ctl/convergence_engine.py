"""The reducer, under the import path that the original okstra gives it."""

from okstra_core.convergence import ConvergenceEngine

__all__ = ["ConvergenceEngine"]
