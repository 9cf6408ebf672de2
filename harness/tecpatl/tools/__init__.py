"""Install, find and run outside programs, under limits."""
