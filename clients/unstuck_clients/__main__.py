"""The `unstuck` program."""

import sys


def main() -> None:
    # A hook runs once per tool call, so it skips the cost of importing click.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from .routes.hook.bridge import run_hook

        sys.exit(run_hook(sys.argv[2]))

    # Adapters call these two, and a host waits for them when it starts.
    if len(sys.argv) == 3 and sys.argv[1] == "adapter":
        from .adapter_files import print_adapter

        sys.exit(print_adapter(sys.argv[2]))
    if sys.argv[1:] == ["relay"]:
        from .routes.relay import run_relay

        sys.exit(run_relay())

    from .cli import cli

    cli(prog_name="unstuck")


if __name__ == "__main__":
    main()
