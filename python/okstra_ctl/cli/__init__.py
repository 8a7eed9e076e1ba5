"""One module a command: parse, call, print.

A command module has a docstring that ends in an example, `configure(parser)`, and either
`run(args) -> int` or a handler for each of its `Verbs`. `catalog.py` lists it.
"""
