"""Settings: their files, their checks and users' patterns."""
