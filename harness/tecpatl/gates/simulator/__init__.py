"""Compile with Icarus and run cocotb tests on the result."""
