"""Speed and memory of the core against careful Python: `python -m benchmarks [name ...]`.

A module takes part by defining `measure()`, which yields the rows of `harness.compare`.
"""
