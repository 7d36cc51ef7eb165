"""`unstuck log`: the journal, as a person reads it."""
