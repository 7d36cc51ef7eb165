"""Measures of streamed text."""
