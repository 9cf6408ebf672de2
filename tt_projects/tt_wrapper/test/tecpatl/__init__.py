"""The part of Tecpatl that test.py imports."""
