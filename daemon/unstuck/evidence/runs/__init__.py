"""What is kept of finished runs."""
