"""The only package that knows a provider's or a host's name."""
