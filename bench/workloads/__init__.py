"""One module for each workload. See ../README.md."""
