"""Task types: their profiles, their gates, and the way from one to the next."""
