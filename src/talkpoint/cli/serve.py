"""`talkpoint serve`."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

from talkpoint.cli import options

commands = Typer()

Service = Literal["embedder", "clusterer", "llm-gateway", "mapper", "orchestrator"]


@commands.command()
def serve(
    service: Annotated[Service | None, Argument(help="Leave out to run all five.")] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    data_dir: options.DataDir = None,
) -> None:
    """Serve the HTTP API, or one service of it."""
    from talkpoint import serving

    serving.serve(service, host, port, options.overrides(data_dir))
