"""`tecpatl.reward` in the form that each training library calls. docs/training.md shows their use.

A module is named for its library. Tecpatl itself imports none of them.
"""
