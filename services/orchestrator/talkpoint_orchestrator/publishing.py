"""The live catalogue, and how a changed one replaces it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument, NewArguments
from talkpoint_core.errors import Conflict
from talkpoint_orchestrator.editing import Desk, describe
from talkpoint_orchestrator.records import Catalogue, Entry, Note, Project
from talkpoint_orchestrator.redaction import DELETED
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import catalogues, matches, projects

# Takes and gives the retired arguments too. One that it leaves out is withdrawn.
Change = Callable[[list[Argument]], list[Argument]]
# More to write in the version's own transaction.
Alongside = Callable[[Connection, Catalogue], None]


async def live(rt: Runtime, project: Project) -> Catalogue:
    """The version that was live when `project` was read. It has no entries if there is none."""
    if not project.catalogue_version:
        return _empty(project, fingerprint="")
    key = project.id, project.catalogue_version
    if (catalogue := rt.catalogues.get(key)) is None:
        catalogue = rt.catalogues[key] = await rt.db.read(catalogues.load, *key)
    return catalogue


async def draft(
    rt: Runtime,
    project: Project,
    base: Catalogue,
    arguments: Iterable[Argument],
    threshold: float | None = None,
) -> Catalogue:
    """A catalogue of these arguments, under today's encoder. Those of `base` keep their vectors."""
    fingerprint = await rt.embedder.fingerprint(project.preset_name)
    if fingerprint != base.fingerprint:
        fresh = _empty(project, fingerprint)
        base = replace(fresh, threshold=base.threshold)
    # An earlier version or a held discovery may have one whose wording went with a deleted ad.
    every = [_withdrawn(a) if (a.text, a.status) == (DELETED, "live") else a for a in arguments]
    active = [argument for argument in every if argument.status == "live"]
    known = {(entry.argument.id, entry.argument.text): entry for entry in base.entries}
    new = [argument for argument in active if (argument.id, argument.text) not in known]
    vectors = await rt.embedder.vectors(project.preset_name, fingerprint, [a.text for a in new])
    for argument, vector in zip(new, vectors, strict=True):
        known[argument.id, argument.text] = Entry(argument, base.threshold, vector)
    entries = [replace(known[one.id, one.text], argument=one) for one in active]
    if threshold is not None and threshold != base.threshold:
        entries = [one if one.calibration else replace(one, threshold=threshold) for one in entries]
        base = replace(base, threshold=threshold)
    retired = [argument for argument in every if argument.status != "live"]
    return replace(base, version=0, entries=entries, retired=retired)


async def publish(
    rt: Runtime,
    name: str,
    change: Change,
    note: Note,
    *,
    threshold: float | None = None,
    base_version: int | None = None,
    alongside: Alongside | None = None,
) -> Catalogue:
    """Apply a change to the latest version, which must be `base_version` if that is given."""
    while True:
        project = await rt.db.read(projects.get, name)
        base = await live(rt, project)
        check_is_live(base, base_version)
        changed = await draft(rt, project, base, change(list(base.every.values())), threshold)
        if published := await commit(rt, name, base, changed, note, alongside):
            return published


async def commit(
    rt: Runtime,
    name: str,
    base: Catalogue,
    changed: Catalogue,
    note: Note,
    alongside: Alongside | None = None,
) -> Catalogue | None:
    """Make a draft the version after `base`, index first. None if another writer was quicker."""
    withdrawn = [_withdrawn(one) for one in base.every.values() if one.id not in changed.every]
    changed = replace(changed, version=base.version + 1, retired=changed.retired + withdrawn)
    same_index = _index_name(base) == _index_name(changed)
    if same_index and base.every == changed.every:
        if alongside:
            await rt.db.write(alongside, base)
        return base
    if changed.entries and not same_index:
        await rt.mapper.build(changed.index_name, changed.index)

    def write(connection: Connection) -> bool:
        if not catalogues.append(connection, changed, note, describe(base, changed)):
            return False
        if same_index:
            matches.carry_over(connection, changed)
        if alongside:
            alongside(connection, changed)
        return True

    if not await rt.db.write(write):
        return None
    rt.catalogues[base.project_id, changed.version] = changed
    rt.behind.put_nowait(name)
    return changed


def check_is_live(catalogue: Catalogue, base_version: int | None) -> None:
    if base_version not in (None, catalogue.version):
        raise Conflict(
            f"This change is to version {base_version}, but version {catalogue.version} is live. "
            "Read the catalogue again, and repeat the change if it still applies."
        )


async def follow_encoder(rt: Runtime, name: str) -> Catalogue:
    """Make a new version if the embedder's encoder is not the one that the catalogue has."""
    return await publish(rt, name, list, Note("The encoder changed"))


async def add_arguments(
    rt: Runtime, name: str, new: NewArguments
) -> tuple[Catalogue, list[Argument]]:
    """Add the user's own arguments. One that the catalogue has already is returned as it is."""
    ids: list[str] = []

    def add(arguments: list[Argument]) -> list[Argument]:
        desk = Desk(arguments)
        ids[:] = [desk.add(one.text, one.theme) for one in new.arguments]
        return desk.arguments()

    catalogue = await publish(rt, name, add, Note(new.reason or "Arguments were added", new.author))
    return catalogue, [catalogue.arguments[id_] for id_ in ids]


def _withdrawn(argument: Argument) -> Argument:
    return argument.model_copy(update={"status": "withdrawn", "successors": []})


def _empty(project: Project, fingerprint: str) -> Catalogue:
    preset = project.preset
    return Catalogue(project.id, 0, fingerprint, preset.threshold, preset.margin, preset.top_k, [])


def _index_name(catalogue: Catalogue) -> str | None:
    return catalogue.index_name if catalogue.entries else None
