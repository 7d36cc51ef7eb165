"""What each tool call was for, how it went, and whether it was news."""
