"""`tecpatl serve`: runs over MCP, and rewards over HTTP."""
