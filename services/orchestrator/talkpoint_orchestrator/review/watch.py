"""What becomes of proposals, and when the server looks for new ones."""

from functools import partial

from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.review import Edited, ProposalAcceptance, ScanSettings
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.editing import Desk
from talkpoint_orchestrator.jobs import JobEngine
from talkpoint_orchestrator.records import Catalogue, Note, Project
from talkpoint_orchestrator.review import edits
from talkpoint_orchestrator.review.patrol import patrol
from talkpoint_orchestrator.review.scanning import discovered_up_to
from talkpoint_orchestrator.review.store import proposals, watermarks
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import creatives, jobs

SCANNED = "last ad scanned"


async def accept(rt: Runtime, project: Project, id_: str, body: ProposalAcceptance) -> Edited:
    """Add the proposal to the catalogue, and map the stored ads to it."""
    proposal = await rt.db.read(proposals.get, project.id, id_)
    model = None if proposal.writer == "extractive" else proposal.writer
    origin = proposals.origin(model).model_copy(update={"sources": proposal.quotes})
    theme = body.theme if "theme" in body.model_fields_set else proposal.theme
    added = ""

    def add(arguments: list[Argument]) -> list[Argument]:
        nonlocal added
        desk = Desk(arguments)
        added = desk.add(body.text or proposal.text, theme, origin=origin)
        return desk.arguments()

    def close(connection: Connection, _: Catalogue) -> None:
        proposals.close(connection, project.id, id_, body, added)

    note = Note(body.reason or f"Accepted the proposal {id_}", body.author)
    after = await publishing.publish(rt, project.name, add, note, alongside=close)
    others = [argument for argument in after.every.values() if argument.id != added]
    return await edits.settle(rt, project, others, after)


async def keep_watch(rt: Runtime) -> None:
    if seconds := rt.watching.watch_seconds:
        await patrol(rt, seconds, partial(_scan_if_due, rt))


async def _scan_if_due(rt: Runtime, project: Project) -> None:
    """Start a scan if ads have come since the last scan and discovery. It never calls the LLM."""
    scanned = await rt.db.read(watermarks.get, project.id, SCANNED)
    last_ad = await rt.db.read(creatives.last_ad, project.id)
    if last_ad <= scanned or not (await publishing.live(rt, project)).entries:
        return
    if last_ad <= await rt.db.read(discovered_up_to, project.id):
        return
    if any(job.project == project.name for job in await rt.db.read(jobs.active)):
        return
    if await rt.db.write(watermarks.move, project.id, SCANNED, scanned, last_ad):
        await JobEngine.running.start(project, "scan", ScanSettings())
