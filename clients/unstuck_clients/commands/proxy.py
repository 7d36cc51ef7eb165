"""`unstuck proxy`."""

from typing import Any

import click

from unstuck import InvalidInput

from .options import settings_option


@click.command()
@click.option("--upstream", required=True, metavar="URL", help="The model's server. /PATH goes to URL/PATH.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8787, show_default=True, help="0 takes a free one."
)
@settings_option
def proxy(upstream: str, port: int, flags: dict[str, Any]) -> None:
    """Guard any agent that can be given a base URL."""
    from ..routes.proxy.server import serve

    def announce(url: str) -> None:
        # OpenAI's clients expect the version in the base URL, and Anthropic's add it themselves.
        base = upstream.strip().rstrip("/")
        openai = f"OPENAI_BASE_URL={url}{'' if base.count('/') > 2 else '/v1'}"
        anthropic = "" if base.endswith("/v1") else f" ANTHROPIC_BASE_URL={url}"
        click.echo(f"unstuck is listening on {url} and asks {base}. Give your agent:")
        click.echo(f"  export {openai}{anthropic}")

    try:
        serve(upstream, port, flags, announce)
    except InvalidInput as error:
        raise click.UsageError(str(error)) from None
