"""How a discovery's result joins the catalogue without undoing what people did to it."""

from collections.abc import Collection, Sequence

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.outcomes import DiscoveryResult
from talkpoint_core.contracts.review import Edit
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.editing import Desk
from talkpoint_orchestrator.records import Catalogue, Note, Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import judgements


def surviving(
    arguments: list[Argument], corpus: str | None, judged: Collection[str]
) -> list[Argument]:
    """A discovery replaces an earlier one of the very same ads, unless anyone worked on that."""
    earlier = {one.id for one in arguments if one.origin.corpus == corpus}
    worked_on = any(
        (one.id in judged or one.review != "unreviewed") and one.id in earlier for one in arguments
    )
    return [one for one in arguments if worked_on or one.id not in earlier]


def is_barred(argument: Argument) -> bool:
    return argument.status not in ("live", "withdrawn") and argument.review != "unreviewed"


async def adopt(
    rt: Runtime,
    project: Project,
    result: DiscoveryResult,
    note: Note,
    edits: Sequence[Edit] = (),
    alongside: publishing.Alongside | None = None,
) -> Catalogue:
    judged = await rt.db.read(judgements.judged_arguments, project.id)

    def change(current: list[Argument]) -> list[Argument]:
        joined = {one.id: one for one in surviving(current, result.corpus, judged)}
        for found in result.held:
            known = joined.get(found.id)
            if not known or not (known.status == "live" or is_barred(known)):
                joined[found.id] = found
        return Desk(joined.values()).apply(edits)

    return await publishing.publish(
        rt, project.name, change, note, threshold=result.threshold, alongside=alongside
    )


def as_published(result: DiscoveryResult, catalogue: Catalogue) -> DiscoveryResult:
    counts = {"catalogue_version": catalogue.version, "arguments": len(catalogue.entries)}
    return result.model_copy(update={"held": [], **counts})
