"""What the commands for edits, judgements and proposals print."""

from collections.abc import Iterable

from talkpoint.cli.display import describe_usage, say, show_discovery, show_table, warn
from talkpoint_core.contracts import review
from talkpoint_core.contracts.api import Argument, Arguments
from talkpoint_core.contracts.outcomes import DiscoveryResult

CHANGES_SHOWN = 4


def show_catalogue(catalogue: Arguments) -> None:
    ranked = sorted(catalogue.arguments, key=lambda one: (one.theme or "", -one.ads))
    rows = [(one.id, one.theme, f"{one.ads:,}", one.review, one.text) for one in ranked]
    show_table(["Id", "Theme", "Ads", "Review", "Argument"], rows)
    say(f"Version {catalogue.catalogue_version}: {len(rows):,} arguments.")


def show_listed(arguments: Iterable[Argument]) -> None:
    rows = [(a.id, a.status, " ".join(a.successors), a.theme, a.text) for a in arguments]
    show_table(["Id", "Status", "Into", "Theme", "Argument"], rows)


def show_held(result: DiscoveryResult, job_id: str) -> None:
    show_discovery(result)
    show_listed(result.held)
    say(f"Nothing is live yet. To accept it: talkpoint catalogue accept {job_id} [--reject ID]")


def show_edited(edited: review.Edited) -> None:
    if edited.arguments:
        show_listed(edited.arguments)
    say(f"Version {edited.catalogue_version} is live.")


def show_history(versions: Iterable[review.Version]) -> None:
    def changes(all_: list[str]) -> str:
        more = len(all_) - CHANGES_SHOWN
        return "; ".join(all_[:CHANGES_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")

    rows = [
        (
            one.version,
            f"{one.created_at:%Y-%m-%d %H:%M}",
            one.author,
            one.reason,
            changes(one.changes),
        )
        for one in versions
    ]
    show_table(["Version", "When", "Who", "Why", "Changes"], rows)


def show_judging(result: review.JudgingResult) -> None:
    say(f"Stored {result.judgements:,} model-labelled judgements of {result.ads:,} ads.")
    say(f"Judge: {result.model}. {describe_usage(result.llm_usage)}")
    warn(result.failures)


def show_evaluation(evaluation: review.Evaluation) -> None:
    say(evaluation.summary)
    for title, figures in ("People", evaluation.person), ("Model-labelled", evaluation.model):
        if figures and (rates := figures.random):
            say("")
            say(f"{title}: shares of {rates.sample.ads:,} ads, with 95% intervals")
            say(f"They rest on {rates.judged:,} judged texts. To narrow an interval, judge more.")
            for one in sorted(rates.arguments, key=lambda one: -one.share.estimate):
                say("")
                say(one.text)
                say(f"  Corrected {_range(one.share)}, mapped {one.mapped_share:.1%}")
                say(f"  Precision {_range(one.precision)}, recall {_range(one.recall)}")
            if rates.unmeasured:
                warn([f"The sample was not judged on {', '.join(rates.unmeasured)}."])
            if rates.ads_since:
                warn([f"{rates.ads_since:,} ads came after the draw. Draw again to cover them."])
        if figures and (table := figures.quartiles):
            say("")
            say(f"{title}: accuracy by distance, at a coverage of {table.sample.coverage:.1%}")
            show_table(
                ["Up to quartile", "Judged", "Accuracy"],
                [(row.up_to_quartile, row.judged, _range(row.accuracy)) for row in table.rows],
            )
    if evaluation.agreement:
        say(f"The model agrees with people on {_range(evaluation.agreement)} of what both judged.")


def show_calibration(result: review.CalibrationResult) -> None:
    say(result.message)
    rows = [
        (title, when, held.judgements, *(f"{value:.2f}" for _, value in scores))
        for title, held in (("People", result.person), ("Model-labelled", result.model))
        if held
        for when, scores in (("before", held.before), ("after", held.after))
    ]
    if rows:
        show_table(["Held out", "", "Judgements", "Precision", "Recall", "F1"], rows)
    if result.adopted:
        say(
            f"Version {result.catalogue_version} is live: {len(result.fitted):,} arguments were "
            f"fitted, and {len(result.too_few):,} have too few judgements."
        )


def show_proposals(proposals: list[review.Proposal]) -> None:
    for one in proposals:
        say(f"{one.id}  {one.text}")
        say(f"  {one.creatives:,} creatives in {one.ads:,} ads, first seen {one.first_seen}.")
        if one.funders:
            say("  Funders: " + ", ".join(f"{each.name} ({each.ads:,})" for each in one.funders))
        for quote in one.quotes:
            say(f'  {quote.ad_id}: "{quote.text}"')
    say(f"{len(proposals):,} proposal(s).")


def _range(interval: review.Interval | None) -> str:
    if interval is None:
        return "n/a"
    return f"{interval.estimate:.1%} ({100 * interval.low:.1f}-{100 * interval.high:.1f})"
