"""Prompts, answers and evidence checks."""
