"""Worker processes, team state and liveness."""
