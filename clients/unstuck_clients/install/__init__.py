"""Attaches unstuck to the hosts, detaches it, and checks that it works."""
