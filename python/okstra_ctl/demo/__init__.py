"""`okstra demo`: the real pipeline, on a small repository, with scripts in place of models."""
