"""Drives a run, step by step. The lead is code, so a run needs nobody watching."""
