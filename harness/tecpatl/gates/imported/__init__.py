"""Run the testbenches of other suites, and leave out the checks that their references fail."""
