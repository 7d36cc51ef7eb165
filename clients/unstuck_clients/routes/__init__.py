"""How reports get in and verdicts get out, for any host."""
