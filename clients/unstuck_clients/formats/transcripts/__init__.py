"""Reads saved transcripts, and turns each into the reports that its host would have sent."""
