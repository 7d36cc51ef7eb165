"""What was new, what failed and what waits. It keeps hashes and counts, never text."""
