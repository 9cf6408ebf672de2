"""The front end. slang reads the design once, and every other tool gets what slang saw.

`client` is the interface. The other modules run in a child process under limits, because a few
lines of Verilog can make any parser loop, recurse or allocate without end.
"""
