"""Coding agents as hosts: where their skills go, and which provider is their own."""
