"""Paths, configuration, tasks and runs on disk."""
