"""The values that the orchestrator's parts hand one another."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from talkpoint_core.contracts.api import Argument, Judge
from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.contracts.mapper import Hit, Index, IndexedArgument
from talkpoint_core.presets import PRESETS, Preset, PresetName
from talkpoint_core.vectors import Matrix

T = TypeVar("T")

BATCH = 512
# Vectors cross the event loop and SQL's writer in slices this small, since a live ad waits for one.
SLICE = 64


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def creative_id(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def argument_id(theme: str | None, text: str) -> str:
    """Derived from the first wording, so that a repeated run gives the same ids."""
    return "arg-" + hashlib.blake2b(f"{theme or ''}\0{text}".encode(), digest_size=6).hexdigest()


def is_open_to(argument: Argument, theme: str | None) -> bool:
    """Whether an ad with this given theme can be matched to the argument."""
    return not theme or argument.theme in (theme, None)


class Unit(NamedTuple):
    """What gets matched: a creative, under the theme that its ad was given."""

    creative_id: str
    theme: str | None


class Verdict(NamedTuple):
    """The judgement that stands on a creative and `hit.argument_id`."""

    creative_id: str
    correct: bool
    judge: Judge
    hit: Hit  # as it was when judged


class Note(NamedTuple):
    """What the history says of a version."""

    reason: str
    author: str | None = None
    job_id: str | None = None


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    preset_name: PresetName
    catalogue_version: int

    @property
    def preset(self) -> Preset:
        return PRESETS[self.preset_name]


@dataclass(frozen=True)
class Entry:
    """An argument as one catalogue version holds it."""

    argument: Argument
    threshold: float
    vector: Matrix
    calibration: str | None = None  # the job that fitted the vector and threshold
    guarded: bool = True  # whether the catalogue's margin applies

    def compare(self, passages: Passages) -> Hit:
        """How near a creative comes, whether or not that makes a match."""
        cosines, first = passages.vectors @ self.vector, passages.quotable_from
        similarity = round(min(float(cosines.max()), 1), 5)
        return Hit(self.argument.id, similarity, *passages.spans[first + cosines[first:].argmax()])


@dataclass(frozen=True)
class Catalogue:
    """All that decides a match. Version 0 is a draft, or the absence of a catalogue."""

    project_id: int
    version: int
    fingerprint: str
    threshold: float
    margin: float
    top_k: int
    entries: list[Entry]
    retired: list[Argument] = field(default_factory=list)

    @cached_property
    def every(self) -> dict[str, Argument]:
        """The live arguments, and then the retired ones."""
        return self.arguments | {argument.id: argument for argument in self.retired}

    @cached_property
    def entry(self) -> dict[str, Entry]:
        return {entry.argument.id: entry for entry in self.entries}

    def current_id(self, id_: str) -> str | None:
        """The live argument that an id stands for: itself, or the one that it was merged into."""
        # A draft can be merged into a dismissed proposal, which no catalogue holds.
        while (argument := self.every.get(id_)) and argument.status == "merged":
            id_ = argument.successors[0]
        return id_ if id_ in self.arguments else None

    def open_to(self, theme: str | None) -> list[str]:
        return [a.id for a in self.arguments.values() if is_open_to(a, theme)]

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        return {entry.argument.id: entry.argument for entry in self.entries}

    @cached_property
    def themes(self) -> set[str | None]:
        return {entry.argument.theme for entry in self.entries}

    @cached_property
    def index(self) -> Index:
        return Index(
            fingerprint=self.fingerprint,
            margin=self.margin,
            arguments=[
                IndexedArgument(
                    id=e.argument.id,
                    theme=e.argument.theme,
                    threshold=e.threshold,
                    guarded=e.guarded,
                )
                for e in self.entries
            ],
            vectors=np.stack([entry.vector for entry in self.entries]),
        )

    @cached_property
    def index_name(self) -> str:
        """Named by content, so that one name never means two things to a mapper."""
        digest = hashlib.sha256(self.index.model_dump_json().encode()).hexdigest()[:24]
        return f"p{self.project_id}-{digest}" + ("" if self.version else "-draft")
