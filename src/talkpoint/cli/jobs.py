"""`talkpoint projects` and `talkpoint resume`."""

from typer import Typer

from talkpoint.cli import options

commands = Typer()


@commands.command()
def projects(data_dir: options.DataDir = None, url: options.Url = None) -> None:
    """List the projects."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        rows = [
            (p.name, p.preset, p.ads, p.creatives, p.catalogue_version) for p in client.projects()
        ]
    display.show_table(["Project", "Preset", "Ads", "Creatives", "Catalogue version"], rows)


@commands.command()
def resume(
    job: str,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Go on with a job that paused for want of credit, budget or a service."""
    from talkpoint.cli import display, review_display, session
    from talkpoint_core.contracts.gateway import Budget
    from talkpoint_core.contracts.outcomes import DiscoveryResult
    from talkpoint_core.contracts.review import JudgingResult

    budget = Budget(tokens=budget_tokens, usd=budget_usd) if budget_tokens or budget_usd else None
    with session.connect(data_dir, url) as client:
        resumed = client.resume(job, budget)
        result, project = session.follow(client, resumed), resumed.project
        match resumed.kind:
            case "discovery" if client.job(job).status == "awaiting_review":
                review_display.show_held(DiscoveryResult(**result), job)
            case "discovery":
                display.show_discovery(DiscoveryResult(**result))
                display.show_arguments(client.arguments(project))
                display.say(f"For the files: talkpoint export --project {project} --out DIR")
            case "judging":
                review_display.show_judging(JudgingResult(**result))
            case "scan":
                review_display.show_proposals(client.proposals(project))
            case _:
                display.say(f"The {resumed.kind} is done. GET /v1/jobs/{job} has its result.")
