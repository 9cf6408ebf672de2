"""Tasks that are made of a spec and a reference, with no testbench."""
