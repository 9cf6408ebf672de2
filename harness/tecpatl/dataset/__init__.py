"""The traces: their records, and how they are written and read."""
