"""One module a command: parse, call, print.

A command module has a docstring that ends in an example, `configure(parser)`
and `run(args) -> int`. `catalog.py` lists it.
"""
