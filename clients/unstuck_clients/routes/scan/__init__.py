"""Replays saved transcripts through the core, and shows what it found."""
