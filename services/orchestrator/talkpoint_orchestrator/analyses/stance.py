"""The stance job: split the labelled creatives, train a head or ask the LLM, and score it."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import get_args

from talkpoint_core.contracts import fitting
from talkpoint_core.contracts.studies import Inputs, Score, Stance, StanceSettings
from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix
from talkpoint_insights import samples
from talkpoint_insights.samples import Example
from talkpoint_insights.stance import features, predict, score
from talkpoint_orchestrator.analyses import labelling, materials
from talkpoint_orchestrator.discovery.asking import llm_run, require_llm
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Catalogue


@dataclass(frozen=True)
class Task:
    """`train`, `validation` and `test` are places in `examples`, `texts` and `vectors`."""

    settings: StanceSettings
    catalogue: Catalogue
    examples: list[Example]
    texts: list[str]
    vectors: Matrix
    train: list[int]
    validation: list[int]
    test: list[int]

    @property
    def inputs(self) -> tuple[Inputs, ...]:
        return (self.settings.inputs,) if self.settings.inputs else get_args(Inputs)

    @property
    def names(self) -> list[str]:
        return sorted({example.label for example in self.examples})

    def labels(self, rows: list[int]) -> list[str]:
        return [self.examples[row].label for row in rows]

    def argument(self, row: int) -> str | None:
        return next(iter(self.examples[row].arguments), None)


async def learn_stance(job: RunningJob) -> Stance:
    settings = StanceSettings(**job.request)
    catalogue, snapshot = await materials.mapped(job)
    sample = await asyncio.to_thread(
        samples.labelled, snapshot, settings.filter, settings.column, settings.seed
    )
    task = await _split(job, settings, catalogue, sample)
    commonest = Counter(task.labels(task.train)).most_common(1)[0][0]
    result = Stance(
        **sample.answer,
        column=settings.column,
        method="head",
        labels=task.names,
        train=len(task.train),
        validation=len(task.validation),
        test=len(task.test),
        split={
            part: [task.examples[row].ad_id for row in getattr(task, part)]
            for part in get_args(fitting.Part)
        },
        majority_accuracy=task.labels(task.test).count(commonest) / len(task.test),
        scores=[],
    )
    if bare := sum(not task.argument(row) for row in task.test):
        result.notes.append(
            f"{bare:,} of the {len(task.test):,} test creatives push no argument, so the "
            "argument alone says nothing of them."
        )
    await (_train_heads if settings.method == "head" else _ask_llm)(job, task, result)
    return result


async def _split(
    job: RunningJob, settings: StanceSettings, catalogue: Catalogue, sample: samples.Sample
) -> Task:
    ids = [example.creative_id for example in sample.examples]
    texts = await materials.texts(job, ids)
    vectors = await materials.vectors(job, catalogue.fingerprint, ids)
    request = fitting.SplitRequest(
        texts=texts, vectors=vectors, labels=sample.labels, seed=settings.seed
    )
    parts = (await job.rt.clusterer.ask("/v1/splits", fitting.Split, request)).parts
    train, validation, test = (
        [row for row, part in enumerate(parts) if part == name] for name in get_args(fitting.Part)
    )
    if not (train and validation and test):
        raise InvalidInput("Too many of the labelled ads are copies to leave a test set.")
    test = test[: settings.llm_sample] if settings.method == "llm" else test
    return Task(settings, catalogue, sample.examples, texts, vectors, train, validation, test)


async def _train_heads(job: RunningJob, task: Task, result: Stance) -> None:
    of_argument = {entry.argument.id: entry.vector for entry in task.catalogue.entries}
    arguments = [of_argument.get(task.argument(row) or "") for row in range(len(task.texts))]
    seen, heads = task.train + task.validation, {}
    for number, inputs in enumerate(task.inputs):
        await job.report(f"training on {inputs}", 0.3 + 0.7 * number / len(task.inputs))
        rows = features(inputs, task.vectors, arguments)
        request = fitting.HeadRequest(
            vectors=rows[seen],
            labels=task.labels(seen),
            train=len(task.train),
            seed=task.settings.seed,
        )
        heads[inputs] = await job.rt.clusterer.ask("/v1/heads", fitting.Head, request)
        answers = [label for label, _ in predict(heads[inputs], rows[task.test])]
        result.scores.append(score(inputs, task.names, task.labels(task.test), answers))
    if task.settings.label_new_ads:
        best = result.labels_new_ads_from = min(heads, key=lambda one: heads[one].validation_loss)
        await job.commit("storing the head", 0.99)
        labeller = labelling.Labeller(
            head=heads[best], inputs=best, fingerprint=task.catalogue.fingerprint
        )
        await labelling.start(job.rt, job.project, task.settings.column, labeller, job.id)


async def _ask_llm(job: RunningJob, task: Task, result: Stance) -> None:
    label_of = {task.settings.meanings.get(label, label): label for label in task.names}
    if len(label_of) < len(task.names) or task.settings.meanings.keys() - {*task.names}:
        raise InvalidInput(f"Give different `meanings` for the labels {', '.join(task.names)}.")
    requests = {}
    for inputs in task.inputs:
        for row in task.test:
            argument = task.catalogue.arguments.get(task.argument(row) or "")
            if argument or inputs != "argument":
                sources = argument.origin.creative_ids if argument else []
                quoted = [task.examples[row].creative_id, *sources]
                requests[inputs, row] = fitting.StanceRequest(
                    run=llm_run(job, task.settings.budget, quoted),
                    text=None if inputs == "argument" else task.texts[row],
                    argument=argument.text if argument and inputs != "text" else None,
                    choices=list(label_of),
                )
    answers, notes = await materials.ask_each(job, "/v1/stances", fitting.Chosen, requests)

    def scored(inputs: Inputs) -> Score:
        chosen = (answers.get((inputs, row)) for row in task.test)
        labels = [label_of[answer.choice] if answer else None for answer in chosen]
        return score(inputs, task.names, task.labels(task.test), labels)

    result.scores = list(map(scored, task.inputs))
    result.notes += [*notes, "A creative with no answer counts as wrong."]
    result.method = (await require_llm(job.rt)).model or ""
    result.llm_usage = await job.rt.gateway.usage(job.id)
