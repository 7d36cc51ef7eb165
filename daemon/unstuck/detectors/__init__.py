"""The rules. They know nothing of policy, of the clock or of each other, and keep only hashes and counts."""
