"""Bounded proofs about a core's RVFI, for every program, stall and load datum."""
