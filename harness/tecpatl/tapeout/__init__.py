"""To a real GDS build and back: emit a project, push it, and record what the flow made of it."""
