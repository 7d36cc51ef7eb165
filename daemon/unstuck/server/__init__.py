"""Serves the core over pipes and sockets. Only `main`, `daemon`, `stdio` and `unix_socket` do I/O."""
