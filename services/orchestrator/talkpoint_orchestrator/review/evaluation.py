"""The measured error. People's judgements and a model's never share a figure."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_core.contracts import review
from talkpoint_core.contracts.api import Judge
from talkpoint_insights import accuracy
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.records import Catalogue, Project, is_open_to
from talkpoint_orchestrator.review import sampling
from talkpoint_orchestrator.review.judging import Answers, answers_of
from talkpoint_orchestrator.review.store import held_out, samples
from talkpoint_orchestrator.review.store.samples import Copies, Drawn, Item
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import catalogues, judgements

RECENT_SAMPLES = 5
FEWEST_JUDGED = 10
LEAST_RESPONSE = 0.9  # more skipping than this, and what was judged is no longer random
UNMEASURED = "The error is unmeasured: no sample of these ads has been judged."


class _Judged(NamedTuple):
    """The beginning of a random sample that is judged, or nearly so."""

    drawn: Drawn
    items: list[Item]
    reach: int  # the length of that beginning, skipped items included
    ads: Mapping[str, Ad]
    answers: Answers


async def evaluate(rt: Runtime, project: Project) -> review.Evaluation:
    """Figures for the live catalogue, from the latest sample of each kind that has been judged."""
    catalogue = await publishing.live(rt, project)
    figures: dict[Judge, review.Figures] = {}
    for judge in judgements.JUDGES if catalogue.entries else []:
        judged = await rt.db.read(_judged_sample, catalogue, judge)
        rates = await _rates(rt, project, judged) if judged else None
        table = await rt.db.read(_quartile_table, catalogue, judge)
        if rates or table:
            figures[judge] = review.Figures(random=rates, quartiles=table)
    return review.Evaluation(
        catalogue_version=catalogue.version,
        measured=bool(figures),
        summary=" ".join(_summary(judge, each) for judge, each in figures.items()) or UNMEASURED,
        person=figures.get("person"),
        model=figures.get("model"),
        agreement=await rt.db.read(_agreement, catalogue),
    )


def _judged_sample(connection: Connection, catalogue: Catalogue, judge: Judge) -> _Judged | None:
    for drawn in samples.recent(connection, catalogue.project_id, "random", RECENT_SAMPLES):
        ads = ad_store.get(connection, catalogue.project_id, [item.ad_id for item in drawn.items])
        answers = answers_of(connection, catalogue, ads, judge)
        # An argument that came later does not undo the judging of the others.
        then = catalogues.load(connection, catalogue.project_id, drawn.sample.catalogue_version)
        asked = (then.arguments.keys() & catalogue.arguments.keys()) or catalogue.arguments.keys()
        done: list[Item] = []
        kept = reach = 0
        for place, item in enumerate(drawn.items, 1):
            needed = asked & set(catalogue.open_to(ads[item.ad_id].theme))
            if needed <= answers[item.ad_id].keys():
                done.append(item)
                if len(done) >= LEAST_RESPONSE * place:
                    kept, reach = len(done), place
        if kept and kept >= min(FEWEST_JUDGED, len(drawn.items)) and any(answers.values()):
            return _Judged(drawn, done[:kept], reach, ads, answers)
    return None


async def _rates(rt: Runtime, project: Project, judged: _Judged) -> review.Rates:
    catalogue, population = await sampling.mapped_population(rt, project, judged.drawn.last_ad)
    folds = await rt.db.read(held_out.load, catalogue)
    since = await rt.db.read(samples.ads_after, project.id, judged.drawn.last_ad)
    return await asyncio.to_thread(_Audit(catalogue, population, judged, folds).rates, since)


@dataclass(frozen=True)
class _Audit:
    catalogue: Catalogue
    population: list[Copies]
    judged: _Judged
    folds: dict[held_out.Pair, bool]

    def rates(self, ads_since: int) -> review.Rates:
        survey, sampled, others = self._survey()
        total = sum(len(copies.ad_ids) for copies in self.population)
        hits, claims, pushes = np.zeros((3, len(sampled)))
        arguments, unmeasured = [], []
        for id_, argument in self.catalogue.arguments.items():
            answers = [self._answer(item.ad_id, id_) for item in sampled]
            if None in answers:
                unmeasured.append(id_)
                continue
            truth = np.array(answers, bool)
            matched = np.array([self._matched(copies, id_) for copies in sampled.values()], bool)
            rest = np.array([id_ in copies.matched for copies in others], bool)
            share, precision, recall = survey.argument(truth, matched, rest)
            mapped = sum(len(copies.ad_ids) for copies in self.population if id_ in copies.matched)
            arguments.append(
                review.ArgumentError(
                    argument_id=id_,
                    text=argument.text,
                    mapped_share=mapped / total,
                    share=share,
                    precision=precision,
                    recall=recall,
                )
            )
            hits, claims, pushes = hits + (truth & matched), claims + matched, pushes + truth
        return review.Rates(
            sample=self.judged.drawn.sample,
            judged=len(sampled),
            ads_since=ads_since,
            precision=survey.ratio(hits, claims),
            recall=survey.ratio(hits, pushes),
            arguments=arguments,
            unmeasured=unmeasured,
        )

    def _survey(self) -> tuple[accuracy.Survey, dict[Item, Copies], list[Copies]]:
        items = {item.ad_id: item for item in self.judged.items}
        sampled, others = {}, []
        for copies in self.population:
            if item := next(filter(None, map(items.get, copies.ad_ids)), None):
                sampled[item] = copies
            else:
                others.append(copies)
        when_drawn = np.array([item.copies for item in sampled], float)
        chances = accuracy.chances(when_drawn, self.judged.items[-1].horizon)
        survey = accuracy.Survey(
            np.array([len(copies.ad_ids) for copies in sampled.values()], float),
            chances * len(items) / self.judged.reach,
            np.array([len(copies.ad_ids) for copies in others], float),
        )
        return survey, sampled, others

    def _answer(self, ad_id: str, id_: str) -> bool | None:
        """An argument of another theme is not asked about, and counts as a no."""
        asked = is_open_to(self.catalogue.arguments[id_], self.judged.ads[ad_id].theme)
        return self.judged.answers[ad_id].get(id_, None if asked else False)

    def _matched(self, copies: Copies, id_: str) -> bool:
        unseen = [self.folds.get((unit.creative_id, id_)) for unit in copies.units]
        return id_ in copies.matched if set(unseen) == {None} else any(unseen)


def _quartile_table(
    connection: Connection, catalogue: Catalogue, judge: Judge
) -> review.QuartileTable | None:
    for sample, _, items in samples.recent(
        connection, catalogue.project_id, "quartiles", RECENT_SAMPLES
    ):
        # The table is of the version that the sample was drawn under.
        then = catalogues.load(connection, catalogue.project_id, sample.catalogue_version)
        ads = ad_store.get(connection, catalogue.project_id, [item.ad_id for item in items])
        direct, now = (answers_of(connection, one, ads, judge) for one in (then, catalogue))
        judged = []
        for ad_id, _, _, id_, quartile in items:
            assert id_ and quartile
            answer = direct[ad_id].get(id_, now[ad_id].get(catalogue.current_id(id_) or id_))
            if answer is not None:
                judged.append((quartile, answer))
        rows = []
        for up_to in range(1, 5):
            right = [answer for quartile, answer in judged if quartile <= up_to]
            share = accuracy.share_right(right)
            rows.append(review.QuartileRow(up_to_quartile=up_to, judged=len(right), accuracy=share))
        if judged:
            return review.QuartileTable(sample=sample, rows=rows)
    return None


def _agreement(connection: Connection, catalogue: Catalogue) -> review.Interval | None:
    ads = judgements.judged_ads(connection, catalogue.project_id, ["model"])
    person, model = (
        {
            (verdict.creative_id, verdict.hit.argument_id): verdict.correct
            for verdicts in judgements.on_ads(connection, catalogue, ads, judge).values()
            for verdict in verdicts
        }
        for judge in judgements.JUDGES
    )
    return accuracy.share_right([person[pair] == model[pair] for pair in person.keys() & model])


def _summary(judge: Judge, figures: review.Figures) -> str:
    def percent(interval: review.Interval | None) -> str:
        if interval is None:
            return "unmeasured"
        return f"{interval.estimate:.0%} (95% interval {interval.low:.0%} to {interval.high:.0%})"

    parts = []
    if rates := figures.random:
        parts.append(
            f"precision is {percent(rates.precision)} and recall is {percent(rates.recall)}, "
            f"on {rates.judged:,} random texts"
        )
    if table := figures.quartiles:
        last = table.rows[-1]
        parts.append(
            f"the accuracy of best matches is {percent(last.accuracy)}, on {last.judged:,} texts "
            f"under catalogue version {table.sample.catalogue_version}"
        )
    who = "Judged by people" if judge == "person" else "Model-labelled, not checked by people"
    return f"{who}: {'; '.join(parts)}."
