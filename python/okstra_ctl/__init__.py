"""The `okstra` command and the orchestration behind it."""
