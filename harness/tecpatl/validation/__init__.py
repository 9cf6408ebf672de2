"""Check that a task can be trusted. pytest and `tecpatl validate` run the same checks."""
