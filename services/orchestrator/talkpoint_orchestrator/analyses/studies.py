"""The jobs for cohesion, the map of ads, and entities."""

import asyncio

from talkpoint_core.contracts import fitting
from talkpoint_core.contracts import studies as contract
from talkpoint_insights import entities, samples
from talkpoint_insights.cohesion import heatmap
from talkpoint_orchestrator.analyses import materials
from talkpoint_orchestrator.discovery.asking import llm_run, require_llm
from talkpoint_orchestrator.jobs import RunningJob

SNIPPET = 200
COMPARING = (
    "Small rows are purer by chance and large ones can reach a higher r, so read purity against "
    "chance purity, and both beside coverage."
)
DISTANCES = "Near points are alike. Distances between far groups, and the axes, mean nothing."


async def measure_cohesion(job: RunningJob) -> contract.Cohesion:
    settings = contract.CohesionSettings(**job.request)
    catalogue, snapshot = await materials.mapped(job)
    sample = await asyncio.to_thread(
        samples.labelled, snapshot, settings.filter, settings.column, settings.seed
    )
    texts = await materials.texts(job, [example.creative_id for example in sample.examples])

    async def against_labels(
        name: str, rows: dict[str, str], keys: list[list[str]]
    ) -> contract.Heatmap:
        return await asyncio.to_thread(heatmap, name, rows, keys, sample.labels, settings.seed)

    arguments = await against_labels(
        "Arguments",
        {id_: argument.text for id_, argument in catalogue.arguments.items()},
        [example.arguments for example in sample.examples],
    )
    baselines, notes = [], [COMPARING]
    for number, size in enumerate(settings.topics):
        await job.report(f"fitting {size} topics", number / len(settings.topics))
        request = fitting.TopicRequest(texts=texts, topics=size, seed=settings.seed)
        topics = await job.rt.clusterer.ask("/v1/topics", fitting.Topics, request)
        if not topics.words:
            notes.append("The ads share too few words for an LDA baseline.")
            break
        rows = {str(topic): words for topic, words in enumerate(topics.words)}
        keys = [[] if topic is None else [str(topic)] for topic in topics.assigned]
        baselines.append(await against_labels(f"LDA, {size} topics", rows, keys))
    result = contract.Cohesion(
        **sample.answer,
        column=settings.column,
        labels=sorted(set(sample.labels)),
        creatives=len(texts),
        arguments=arguments,
        baselines=baselines,
    )
    result.notes += notes
    return result


async def draw_map(job: RunningJob) -> contract.AdMap:
    settings = contract.MapSettings(**job.request)
    catalogue, snapshot = await materials.mapped(job)
    sample = await asyncio.to_thread(
        samples.creatives, snapshot, settings.filter, settings.points, settings.seed
    )
    ids = [example.creative_id for example in sample.examples]
    fingerprint = await job.rt.embedder.fingerprint(job.project.preset_name)
    vectors = await materials.vectors(job, fingerprint, ids)
    await job.report("placing the ads", 0.3)
    request = fitting.LayoutRequest(vectors=vectors, seed=settings.seed)
    layout = await job.rt.clusterer.ask("/v1/layouts", fitting.Layout, request)
    texts = await materials.texts(job, ids)
    points = [
        contract.Point(
            x=x,
            y=y,
            ad_id=example.ad_id,
            ads=example.ads,
            text=text if len(text) <= SNIPPET else f"{text[: SNIPPET - 1]}…",
            theme=example.theme,
            argument_id=next(iter(example.arguments), None),
        )
        for example, text, (x, y) in zip(sample.examples, texts, layout.points, strict=True)
    ]
    shown = {id_: catalogue.arguments[id_].text for p in points if (id_ := p.argument_id)}
    result = contract.AdMap(
        **sample.answer, creatives=sample.out_of, points=points, arguments=shown
    )
    result.notes.append(DISTANCES)
    return result


async def name_entities(job: RunningJob) -> contract.Entities:
    """The LLM reads each creative once, however many groups and jobs it is in."""
    settings = contract.EntitySettings(**job.request)
    _, snapshot = await materials.mapped(job)
    reading = await asyncio.to_thread(entities.to_read, snapshot, settings)
    ids = sorted({id_ for shares in reading.groups.values() for id_ in shares})
    texts = dict(zip(ids, await materials.texts(job, ids), strict=True))
    requests = {
        id_: fitting.EntityRequest(run=llm_run(job, settings.budget, [id_]), text=text)
        for id_, text in texts.items()
    }
    answers, notes = await materials.ask_each(job, "/v1/entities", fitting.NamedEntities, requests)
    names = {id_: entities.mentioned(texts[id_], answer.names) for id_, answer in answers.items()}
    result = contract.Entities(
        **reading.answer,
        by=settings.by,
        model=(await require_llm(job.rt)).model or "",
        groups=[
            entities.top_entities(group, shares, names, settings.top)
            for group, shares in reading.groups.items()
        ],
        llm_usage=await job.rt.gateway.usage(job.id),
    )
    result.notes += notes
    return result
