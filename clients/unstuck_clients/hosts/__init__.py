"""All that unstuck knows of each host, one folder a host."""
