"""How a job puts many questions to the LLM."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from talkpoint_core.contracts.gateway import Budget, Run, Writer
from talkpoint_core.errors import Conflict
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.runtime import Runtime

Item = TypeVar("Item")
Answer = TypeVar("Answer")


async def require_llm(rt: Runtime) -> Writer:
    writer = await rt.gateway.writer()
    if not writer.model:
        raise Conflict("This needs an LLM. Set TALKPOINT_LLM_MODEL on the gateway.")
    return writer


def llm_run(job: RunningJob, budget: Budget, creative_ids: Iterable[str]) -> Run:
    """The tags let a deletion find the cached answers that quote a creative."""
    project = job.project.name
    tags = [project, *(f"{project}/{id_}" for id_ in creative_ids)]
    return Run(id=job.id, budget=budget, tags=tags)


async def at_once(
    workers: int, ask: Callable[[int, Item], Awaitable[Answer]], items: Sequence[Item]
) -> list[Answer]:
    """Ask about each item and its place. After a failure nothing more is sent."""
    waiting = iter(enumerate(items))
    answers: dict[int, Answer] = {}

    async def work() -> None:
        for place, item in waiting:
            answers[place] = await ask(place, item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [answers[place] for place in range(len(items))]
