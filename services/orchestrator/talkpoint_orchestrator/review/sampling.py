"""Draws the two samples that measure the error: a random one, and the paper's."""

import asyncio
import random
from operator import itemgetter

from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.review import Sample, SampleSettings
from talkpoint_core.errors import Conflict
from talkpoint_insights.accuracy import draw_by_weight
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.records import Catalogue, Project
from talkpoint_orchestrator.results import NO_CATALOGUE
from talkpoint_orchestrator.review.store import samples
from talkpoint_orchestrator.review.store.samples import Copies, Item
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import creatives, projects

PER_QUARTILE = 3


async def draw(rt: Runtime, project: Project, settings: SampleSettings) -> Sample:
    last_ad = await rt.db.read(creatives.last_ad, project.id)
    catalogue, population = await mapped_population(rt, project, last_ad)
    if not catalogue.entries:
        raise Conflict(NO_CATALOGUE)
    if settings.kind == "random":
        items = await asyncio.to_thread(_at_random, population, settings)
    else:
        items = await asyncio.to_thread(_by_quartile, catalogue, population, settings.seed)
    if not items:
        lacking = "matched ads" if population else "ads with text"
        raise Conflict(f"'{project.name}' has no {lacking} to draw from.")
    ads = sum(len(copies.ad_ids) for copies in population)
    return await rt.db.write(
        samples.save,
        project.id,
        items,
        kind=settings.kind,
        seed=settings.seed,
        catalogue_version=catalogue.version,
        last_ad=last_ad,
        ads=ads,
        coverage=sum(len(copies.ad_ids) for copies in population if copies.matched) / ads,
    )


async def mapped_population(
    rt: Runtime, project: Project, last_ad: int
) -> tuple[Catalogue, list[Copies]]:
    def read(connection: Connection, catalogue: Catalogue) -> list[Copies] | None:
        population = samples.population(connection, catalogue, last_ad)
        # A newer version takes this one's matches away.
        is_live = projects.get(connection, project.name).catalogue_version == catalogue.version
        return population if is_live else None

    while True:
        catalogue = await catch_up(rt, project.name)
        if (population := await rt.db.read(read, catalogue)) is not None:
            return catalogue, population


def to_judge(catalogue: Catalogue, item: Item, ad: Ad) -> list[str]:
    """The live arguments that a sample asks about this ad."""
    if item.argument_id is None:
        return catalogue.open_to(ad.theme)
    return list(filter(None, [catalogue.current_id(item.argument_id)]))


def _at_random(population: list[Copies], settings: SampleSettings) -> list[Item]:
    keys = [repr([*map(tuple, copies.units)]) for copies in population]
    weights = [len(copies.ad_ids) for copies in population]
    drawn = draw_by_weight(keys, weights, settings.size, settings.seed)
    return [Item(population[at].ad_ids[0], weights[at], horizon) for at, horizon in drawn]


def _by_quartile(catalogue: Catalogue, population: list[Copies], seed: int) -> list[Item]:
    """Within each theme, three ads from each quartile of the distance to their best argument."""
    by_theme: dict[str | None, list[tuple[float, str, Copies]]] = {}
    for copies in sorted(
        population, key=lambda one: [(id_, theme or "") for id_, theme in one.units]
    ):
        if copies.matched:
            id_, similarity = next(iter(copies.matched.items()))
            theme = copies.units[0].theme or catalogue.arguments[id_].theme
            by_theme.setdefault(theme, []).append((1 - similarity, id_, copies))
    chance, items = random.Random(seed), []
    for ranked in by_theme.values():
        quartiles: dict[int, list[Item]] = {}
        for rank, (_, id_, copies) in enumerate(sorted(ranked, key=itemgetter(0, 1))):
            quartile = 1 + 4 * rank // len(ranked)
            item = Item(copies.ad_ids[0], len(copies.ad_ids), None, id_, quartile)
            quartiles.setdefault(quartile, []).append(item)
        for members in quartiles.values():
            items += chance.sample(members, min(PER_QUARTILE, len(members)))
    chance.shuffle(items)  # so that the order does not tell the judge the quartile
    return items
