"""The client's calls for edits, judgements, calibration and proposals."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from talkpoint.client.core import CoreCalls, Record, project_path
from talkpoint_core.contracts import api, review


class ReviewCalls(CoreCalls):
    """Each change takes `author` and `reason`, for the catalogue's history."""

    def edit(
        self, project: str, edits: Sequence[Record], base_version: int, **signed: str | None
    ) -> review.Edited:
        """Raises `Conflict` if `base_version`, the one that you read, is no longer live."""
        body = {"edits": edits, "base_version": base_version, **signed}
        return review.Edited(**self._post(project, "edits", body))

    def roll_back(
        self, project: str, version: int, base_version: int, **signed: str | None
    ) -> review.Edited:
        body = {"version": version, "base_version": base_version, **signed}
        return review.Edited(**self._post(project, "rollbacks", body))

    def import_codebook(self, project: str, file: Path, **options: Any) -> review.Edited:
        """The further options are `replace` and `base_version`."""
        return review.Edited(**self._upload(project, "codebook", file, options))

    def argument(self, project: str, argument_id: str) -> review.TracedArgument:
        return review.TracedArgument(**self._get(project, "arguments", argument_id))

    def versions(self, project: str) -> list[review.Version]:
        """Newest first."""
        return [review.Version(**one) for one in self._every(project, "versions")]

    def version(self, project: str, version: int) -> review.Contents:
        return review.Contents(**self._get(project, "versions", str(version)))

    def start_estimate(self, project: str, **settings: Any) -> api.Job:
        """A dry run of the discovery that has these settings."""
        path = project_path(project, "discoveries", "estimates")
        return api.Job(**self.call("POST", path, settings))

    def accept_discovery(
        self, job: api.Job, edits: Sequence[Record] = (), **signed: str | None
    ) -> api.Job:
        path = project_path(job.project, "discoveries", job.id, "accept")
        return api.Job(**self.call("POST", path, {"edits": edits, **signed}))

    def judge(
        self,
        project: str,
        judgements: Sequence[Record] = (),
        *,
        labels: Sequence[Record] = (),
        judge: api.Judge = "person",
        author: str | None = None,
    ) -> review.StoredJudgements:
        """A judgement has `ad_id`, `argument_id` and `correct`; a label `ad_id`, `argument_ids`."""
        body = {"judgements": judgements, "labels": labels, "judge": judge, "author": author}
        return review.StoredJudgements(**self._post(project, "judgements", body))

    def judgements(self, project: str, ad_id: str | None = None) -> list[review.Judgement]:
        return [review.Judgement(**one) for one in self._every(project, "judgements", ad_id=ad_id)]

    def queue(
        self, project: str, kind: review.QueueKind = "informative", limit: int = 20
    ) -> review.Queue:
        return review.Queue(**self._get(project, "queue", kind=kind, limit=limit))

    def draw_sample(self, project: str, **settings: Any) -> review.Sample:
        """The settings are `kind`, `size` and `seed`."""
        return review.Sample(**self._post(project, "samples", settings))

    def evaluation(self, project: str) -> review.Evaluation:
        return review.Evaluation(**self._get(project, "evaluation"))

    def start_calibration(self, project: str, **settings: Any) -> api.Job:
        """For the best F1, unless `target_precision` is given."""
        return api.Job(**self._post(project, "calibrations", settings))

    def start_judging(self, project: str, **settings: Any) -> api.Job:
        """Have the LLM judge. The settings are `kind`, `limit` and `budget`."""
        return api.Job(**self._post(project, "judgings", settings))

    def start_scan(self, project: str, **settings: Any) -> api.Job:
        """The settings are `min_creatives`, `use_llm` and `budget`."""
        return api.Job(**self._post(project, "scans", settings))

    def proposals(
        self, project: str, status: review.ProposalStatus = "open"
    ) -> list[review.Proposal]:
        return [review.Proposal(**one) for one in self._every(project, "proposals", status=status)]

    def accept_proposal(self, project: str, id_: str, **fields: str | None) -> review.Edited:
        """`text` and `theme` replace the proposed ones."""
        path = project_path(project, "proposals", id_, "accept")
        return review.Edited(**self.call("POST", path, fields))

    def dismiss_proposal(self, project: str, id_: str, **signed: str | None) -> review.Proposal:
        path = project_path(project, "proposals", id_, "dismiss")
        return review.Proposal(**self.call("POST", path, signed))

    def feed(self, project: str, cursor: str = "0") -> Iterator[review.Event]:
        """The events after `cursor`, up to now. Keep the last one's cursor for the next call."""
        while True:
            page = review.Feed(**self._get(project, "feed", cursor=cursor, limit=api.MAX_BATCH))
            if not page.events:
                return
            yield from page.events
            cursor = page.next_cursor

    def webhooks(self, project: str) -> list[review.WebhookState]:
        return review.Webhooks(**self._get(project, "webhooks")).webhooks
