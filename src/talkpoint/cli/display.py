"""What the commands print. Results go to standard output, and notes to standard error."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from talkpoint_core.contracts.api import Arguments, Result
from talkpoint_core.contracts.gateway import Usage
from talkpoint_core.contracts.outcomes import DiscoveryEstimate, DiscoveryResult, ImportResult
from talkpoint_insights.formatting import counted

SHOWN = 15

results = Console(markup=False, highlight=False, emoji=False)
notes = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    results.print(_printable(text), soft_wrap=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        notes.print(f"Warning: {_printable(warning)}", style="yellow", soft_wrap=True)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headers, box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
        column.no_wrap = column.header == "Id"  # it gets copied into commands
    for row in rows:
        table.add_row(*("" if cell is None else _printable(str(cell)) for cell in row))
    results.print(table)


def show_columns(columns: Mapping[str, str]) -> None:
    say("Columns: " + ", ".join(f"{field} from '{name}'" for field, name in columns.items()))


def show_import(result: ImportResult) -> None:
    show_columns(result.columns)
    say(
        f"{result.rows:,} rows: {result.new:,} new, {result.updated:,} updated, "
        f"{result.duplicate:,} duplicate, {result.without_text:,} without text, "
        f"{result.rejected:,} rejected."
    )
    warn(result.warnings)
    warn(f"Row {row.row} was rejected: {row.reason}" for row in result.rejections[:SHOWN])


def show_discovery(result: DiscoveryResult) -> None:
    if result.rounds:
        say("Coverage: the share of ads within a distance (1 minus similarity) of an argument.")
        show_table(
            ["Round", "Arguments", *(f"Ads < {at.distance}" for at in result.rounds[0].coverage)],
            [
                (r.round, r.arguments, *(f"{at.ads:.0%}" for at in r.coverage))
                for r in result.rounds
            ],
        )
    if usage := result.llm_usage:
        say(f"Writer: {result.writer}. {describe_usage(usage)}")
    else:
        say("Writer: extractive. Each argument is a sentence from an ad; no LLM was used.")
    reasons = Counter(failure.reason for failure in result.failures)
    warn(f"{count} cluster(s) gave no argument. {reason}" for reason, count in reasons.items())
    warn(result.warnings)


def describe_usage(usage: Usage) -> str:
    cost = "" if usage.usd is None else f", ${usage.usd:.4f}"
    tokens = usage.prompt_tokens + usage.completion_tokens
    cached = f" {usage.cache_hits:,} from the cache," if usage.cache_hits else ""
    return f"{usage.calls:,} calls,{cached} {tokens:,} tokens{cost}."


def show_estimate(estimate: DiscoveryEstimate) -> None:
    say(f"Dry run: about {estimate.arguments:,} arguments. The LLM was not called.")
    say(f"Expected: {describe_usage(estimate.expected)}")
    say(f"If each answer ran to its limit: {describe_usage(estimate.at_output_limit)}")
    if estimate.expected.usd is None:
        say("For the cost, set TALKPOINT_LLM_USD_PER_MILLION_IN and _OUT.")
    warn(estimate.warnings)


def show_arguments(catalogue: Arguments) -> None:
    top = sorted(catalogue.arguments, key=lambda argument: -argument.ads)[:SHOWN]
    show_table(["Ads", "Theme", "Argument"], [(f"{a.ads:,}", a.theme, a.text) for a in top])
    say(
        f"{counted(len(catalogue.arguments), 'argument')}. {catalogue.ads_matched:,} of the "
        f"{catalogue.ads_with_text:,} ads with text match one at similarity "
        f"{catalogue.threshold or 'n/a'} or more."
    )


def show_results(first: Sequence[Result], statuses: Counter[str]) -> None:
    def row(result: Result) -> tuple[object, ...]:
        if not result["matches"]:
            return result["id"], None, f"({result['status']})"
        best = result["matches"][0]
        return result["id"], f"{best['similarity']:.2f}", best["text"]

    show_table(["Ad", "Similarity", "Best argument"], map(row, first))
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    say(f"{statuses.total():,} ads: {counts or 'none to map'}.")


def _printable(text: str) -> str:
    """An ad's escape codes must not drive the terminal."""
    return "".join(" " if char < " " or "\x7f" <= char <= "\x9f" else char for char in text)
