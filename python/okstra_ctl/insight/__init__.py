"""Read-only summaries, and the run audit."""
