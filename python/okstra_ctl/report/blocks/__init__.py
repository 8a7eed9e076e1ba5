"""One module a task type: its block of the record."""
