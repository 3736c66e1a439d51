"""Who makes a change, and why."""

import getpass
from typing import Annotated

from typer import Option

Author = Annotated[str | None, Option(help="Who you are. [default: your login name]")]
Reason = Annotated[str | None, Option(help="Why, for the catalogue's history.")]


def name(author: str | None) -> str | None:
    try:
        return author or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None


def signed(author: str | None, reason: str | None) -> dict[str, str | None]:
    return {"author": name(author), "reason": reason}
