"""One module a task type that needs rules of its own. A profile names its gate."""
