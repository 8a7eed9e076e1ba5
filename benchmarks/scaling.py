"""How one reducer step grows from 20,000 to 200,000 findings."""

from collections.abc import Iterator

from benchmarks._rounds import first_round
from benchmarks.harness import MIB, Contender, Row, interleave
from okstra_core import convergence

GROWTH_LIMIT = 13
MEMORY_LIMIT = 6


def measure() -> Iterator[Row]:
    steps = [_step(20_000), _step(200_000)]
    small, large = interleave(steps)
    work = "Reducer step, 200,000 findings"
    slower, larger = large.median / small.median, large.peak_bytes / small.peak_bytes
    yield Row(f"{work}: time", "20,000", str(small), str(large), slower).at_most(GROWTH_LIMIT)
    peaks = _mib(small.peak_bytes), _mib(large.peak_bytes)
    yield Row(f"{work}: memory", "20,000", *peaks, larger).at_most(GROWTH_LIMIT)
    for step, timing in zip(steps, (small, large), strict=True):
        inputs = step.arguments()
        state, peak = len(step.run(*inputs)), timing.peak_bytes + sum(map(len, inputs))
        work = f"Reducer step, {step.name}: peak memory, inputs included"
        row = Row(work, "the new state's bytes", _mib(state), _mib(peak), peak / state)
        yield row.at_most(MEMORY_LIMIT)


def _step(findings: int) -> Contender:
    given = first_round(findings)
    documents = given.state, given.plan, given.results
    return Contender(f"{findings:,} findings", convergence.apply_round, lambda: documents)


def _mib(size: int) -> str:
    return f"{size / MIB:.1f} MiB"
