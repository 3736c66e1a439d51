"""Parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query

from talkpoint_core.contracts.api import MAX_BATCH
from talkpoint_core.contracts.review import ARGUMENT_ID

Cursor = Annotated[str, Query(pattern=r"^[0-9]{1,18}$")]
Limit = Annotated[int, Query(ge=1, le=MAX_BATCH)]
PathId = Annotated[str, Path(pattern=ARGUMENT_ID)]
