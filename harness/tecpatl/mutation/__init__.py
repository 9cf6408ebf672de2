"""Measure a testbench by the automatic mutants of the reference that it kills."""
