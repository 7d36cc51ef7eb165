"""`unstuck run`. `supervisor` decides, with no I/O or clock of its own; `process_launcher` acts."""
