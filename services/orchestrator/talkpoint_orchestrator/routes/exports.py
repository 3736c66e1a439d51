"""Results as files."""

import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import FileResponse, HTMLResponse

from talkpoint_insights.tables import Format
from talkpoint_orchestrator import exports
from talkpoint_orchestrator.routes.context import InPath, Rt
from talkpoint_orchestrator.web.api import AsVisitor
from talkpoint_orchestrator.web.report import report

router = APIRouter(prefix="/v1/projects/{project}/exports", tags=["exports"])

_MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
}


async def _scratch() -> AsyncIterator[Path]:
    with tempfile.TemporaryDirectory(prefix="talkpoint-export-") as folder:
        yield Path(folder)


@router.get("/report.html", response_class=HTMLResponse)
async def get_report(project: InPath, rt: Rt, api: AsVisitor) -> str:
    """The report, as one file."""
    return await report(rt, project, api)


@router.get("/{table}.{format}", response_class=FileResponse)
async def get_table(
    project: InPath,
    table: Literal["arguments", "matches"],
    format: Format,
    rt: Rt,
    folder: Annotated[Path, Depends(_scratch)],
) -> FileResponse:
    """The arguments with their counts, or the matches joined to the ads' own columns."""
    path = folder / f"{table}.{format}"
    export = exports.export_matches if table == "matches" else exports.export_arguments
    await export(rt, project, path, format)
    return FileResponse(path, media_type=_MEDIA_TYPES[format], filename=path.name)
