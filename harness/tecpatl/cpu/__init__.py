"""The judge of whole RV32IM cores. docs/cores.md is its manual."""
