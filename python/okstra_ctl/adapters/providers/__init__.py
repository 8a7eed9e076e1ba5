"""Coding-agent CLIs as headless workers."""
