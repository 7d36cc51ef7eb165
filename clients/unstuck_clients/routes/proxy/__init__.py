"""`unstuck proxy`: guards any agent from between it and its model."""
