"""The programs that a core must run: generated here, or compiled from pinned sources."""
