"""What each edit does to a catalogue's arguments. No id is ever dropped or given twice."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from talkpoint_core.contracts.api import Argument, Origin
from talkpoint_core.contracts.review import Add, Edit, MergeInto, Move, Reword, Split, Verdict
from talkpoint_core.errors import Conflict, InvalidInput, NotFound
from talkpoint_orchestrator.records import Catalogue, argument_id
from talkpoint_orchestrator.redaction import DELETED

_BY_USER = Origin(writer="user")


class Desk:
    """A catalogue's arguments, live and retired, while they are being edited."""

    def __init__(self, arguments: Iterable[Argument]) -> None:
        self._by_id = {argument.id: argument for argument in arguments}
        self._wordings = {(a.theme, a.text): a.id for a in self.arguments() if a.status == "live"}

    def arguments(self) -> list[Argument]:
        return list(self._by_id.values())

    def apply(self, edits: Iterable[Edit]) -> list[Argument]:
        for edit in edits:
            match edit:
                case Add():
                    self.add(edit.text, edit.theme, edit.id)
                case Verdict():
                    self._decide(edit)
                case Reword() if self._live(edit.argument_id).text != edit.text:
                    self._set(edit.argument_id, text=edit.text)
                case Move() if self._live(edit.argument_id).theme != (edit.theme or None):
                    self._set(edit.argument_id, theme=edit.theme or None)
                case MergeInto():
                    self._merge(self._live(edit.argument_id), self._live(edit.into))
                case Split():
                    self._split(self._live(edit.argument_id), edit.texts)
        return self.arguments()

    def add(
        self, text: str, theme: str | None, id_: str | None = None, origin: Origin = _BY_USER
    ) -> str:
        """Return the argument's id. Without `id_`, a live one of the same wording will do."""
        theme = theme or None
        if id_ in self._by_id:
            raise Conflict(f"The id '{id_}' is taken, and ids are permanent. Choose another.")
        if id_ is None:
            if (theme, text) in self._wordings:
                return self._wordings[theme, text]
            id_ = argument_id(theme, text)
            while id_ in self._by_id:
                id_ = argument_id(id_, text)
        self._put(Argument(id=id_, text=text, theme=theme, origin=origin, review="approved"))
        return id_

    def _decide(self, edit: Verdict) -> None:
        argument = self._get(edit.argument_id)
        if edit.op.endswith("_merge") and argument.status != "merged":
            raise Conflict(f"'{argument.id}' is not merged into another: it is {argument.status}.")
        if edit.op == "approve_merge":
            self._set(argument.id, review="approved")
        elif edit.op == "reject_merge":
            self._set(argument.id, status="live", successors=[])
        elif edit.op == "reject":
            if argument.status != "rejected":
                self._set(self._live(argument.id).id, status="rejected")
        elif argument.status in ("rejected", "withdrawn") or self._live(argument.id):
            self._set(argument.id, status="live", review="approved")

    def _merge(self, merged: Argument, kept: Argument) -> None:
        if merged.id == kept.id:
            raise InvalidInput(f"'{kept.id}' cannot be merged into itself.")
        self._set(merged.id, status="merged", successors=[kept.id])
        self._set(kept.id)

    def _split(self, whole: Argument, texts: list[str]) -> None:
        if len(set(texts)) < len(texts):
            raise InvalidInput("The parts of a split must differ.")
        self._set(whole.id, status="split")
        self._set(whole.id, successors=[self.add(text, whole.theme) for text in texts])

    def _get(self, id_: str) -> Argument:
        if id_ not in self._by_id:
            raise no_such_argument(id_)
        return self._by_id[id_]

    def _live(self, id_: str) -> Argument:
        if (argument := self._get(id_)).status != "live":
            raise not_live(argument)
        return argument

    def _set(self, id_: str, **changes: Any) -> None:
        before = self._by_id[id_]
        if before.status == "live":
            self._wordings.pop((before.theme, before.text), None)
        self._put(before.model_copy(update={"review": "edited"} | changes))

    def _put(self, argument: Argument) -> None:
        if argument.status == "live":
            if argument.text == DELETED:
                raise Conflict("This wording went with a deleted ad. Add one in your own words.")
            twin = self._wordings.setdefault((argument.theme, argument.text), argument.id)
            if twin != argument.id:
                raise Conflict(f"'{twin}' has this wording and theme already. Merge the two.")
        self._by_id[argument.id] = argument


def no_such_argument(id_: str) -> NotFound:
    return NotFound(f"The catalogue has no argument '{id_[:100]}'.")


def not_live(argument: Argument) -> Conflict:
    return Conflict(f"'{argument.id}' was {_fate(argument)}, so it is no longer live.")


def describe(before: Catalogue, after: Catalogue) -> list[str]:
    """What changed, for the history. It names ids and no wording, which may be an ad's."""
    return [
        f"{id_}: {', '.join(changes)}"
        for id_ in after.every
        if (changes := list(_changes(before, after, id_)))
    ]


def _changes(before: Catalogue, after: Catalogue, id_: str) -> Iterator[str]:
    old, new = before.every.get(id_), after.every[id_]
    if old is None:
        yield "added" if new.status == "live" else _fate(new)
    elif (old.status, old.successors) != (new.status, new.successors):
        yield "restored" if new.status == "live" else _fate(new)
    elif old.review != new.review == "approved":
        yield "approved"
    if old and old.theme != new.theme:
        yield "moved"
    if old and old.text != new.text:
        yield "reworded"
    elif (was := before.entry.get(id_)) and (now := after.entry.get(id_)):
        if was.calibration != now.calibration:
            yield "calibrated" if now.calibration else "calibration removed"
        elif was.threshold != now.threshold or not np.array_equal(was.vector, now.vector):
            yield "new threshold or vector"


def _fate(argument: Argument) -> str:
    into = f" into {' and '.join(argument.successors)}" if argument.successors else ""
    return argument.status + into
