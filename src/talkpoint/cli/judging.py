"""`talkpoint sample`, `queue`, `judge`, `evaluate` and `calibrate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from talkpoint.cli import options
from talkpoint.cli.signing import Author, Reason, name, signed
from talkpoint_core.errors import InvalidInput

commands = Typer()

Kind = Annotated[
    Literal["informative", "random", "quartiles"],
    Option(help="The pairs that teach most, or the rest of the latest sample of that kind."),
]
Limit = Annotated[int, Option(min=1, max=1000, help="The most ads.")]


@commands.command()
def sample(
    project: options.Project,
    kind: Annotated[
        Literal["random", "quartiles"], Option(help="`quartiles` is the paper's: 12 ads a theme.")
    ] = "random",
    size: Annotated[int, Option(min=1, help="Distinct texts in a random sample.")] = 200,
    seed: int = 0,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Draw a sample to measure the error on."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        drawn = client.draw_sample(project, kind=kind, size=size, seed=seed)
    display.say(f"Drew {drawn.size:,} texts from {drawn.ads:,} ads.")
    again = options.repeated(project, data_dir, url)
    display.say(f"To judge them: talkpoint queue sheet.csv --kind {kind} {again}")


@commands.command()
def queue(
    file: Annotated[Path, Argument(dir_okay=False, help="The CSV sheet to write.")],
    project: options.Project,
    kind: Kind = "informative",
    limit: Limit = 200,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Write what to judge next as a sheet, with an empty column `correct`."""
    from talkpoint import sheets
    from talkpoint.cli import display, session

    if file.exists():
        raise InvalidInput(f"{file} exists, and may hold your answers. Name another file.")
    with session.connect(data_dir, url) as client:
        questions = client.queue(project, kind, limit).questions
    sheets.write(questions, file)
    asked = sum(len(question.arguments) for question in questions)
    display.say(f"Wrote {asked:,} questions about {len(questions):,} ads to {file}.")
    display.say("Put yes or no under 'correct', or use the web app's Judge page. Then run:")
    display.say(f"talkpoint judge {file} {options.repeated(project, data_dir, url)}")


@commands.command()
def judge(
    project: options.Project,
    file: Annotated[
        Path | None,
        Argument(exists=True, dir_okay=False, help="Columns: ad_id, argument_id, correct."),
    ] = None,
    llm: Annotated[bool, Option(help="Have the LLM judge the queue instead.")] = False,
    kind: Kind = "informative",
    limit: Limit = 100,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
    author: Author = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Store the judgements in a sheet, or have the LLM judge."""
    from talkpoint import sheets
    from talkpoint.cli import display, review_display, session
    from talkpoint_core.contracts.review import MAX_JUDGEMENTS, JudgingResult

    if bool(file) == llm:
        raise InvalidInput("Give either a sheet or --llm.")
    given = sheets.read(file) if file else []
    with session.connect(data_dir, url) as client:
        if llm:
            budget = {"tokens": budget_tokens, "usd": budget_usd}
            job = client.start_judging(project, kind=kind, limit=limit, budget=budget)
            review_display.show_judging(JudgingResult(**session.follow(client, job)))
            return
        stored = sum(
            client.judge(project, given[at : at + MAX_JUDGEMENTS], author=name(author)).stored
            for at in range(0, len(given), MAX_JUDGEMENTS)
        )
    display.say(f"Stored {stored:,} judgements.")


@commands.command()
def evaluate(
    project: options.Project, data_dir: options.DataDir = None, url: options.Url = None
) -> None:
    """Show the measured error, and each argument's corrected share of ads."""
    from talkpoint.cli import review_display, session

    with session.connect(data_dir, url) as client:
        review_display.show_evaluation(client.evaluation(project))


@commands.command()
def calibrate(
    project: options.Project,
    target_precision: Annotated[
        float | None, Option(min=0, max=1, help="[default: aim for the best F1]")
    ] = None,
    author: Author = None,
    reason: Reason = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Refit the arguments to the judgements. The fit goes live only if it is better."""
    from talkpoint.cli import review_display, session
    from talkpoint_core.contracts.review import CalibrationResult

    settings = {"target_precision": target_precision, **signed(author, reason)}
    with session.connect(data_dir, url) as client:
        result = session.follow(client, client.start_calibration(project, **settings))
    review_display.show_calibration(CalibrationResult(**result))
