"""What one part of the product adds to the orchestrator."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field

from fastapi import APIRouter

from talkpoint_orchestrator.jobs import Work
from talkpoint_orchestrator.runtime import Runtime


@dataclass(frozen=True)
class Feature:
    routers: Sequence[APIRouter] = ()
    jobs: Mapping[str, Work] = field(default_factory=dict)
    # Each runs on every replica for as long as it serves.
    background: Sequence[Callable[[Runtime], Coroutine[None, None, None]]] = ()
