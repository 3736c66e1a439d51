import json

import pytest
from typer.testing import CliRunner

from talkpoint.cli import app


@pytest.fixture
def analyse(server, example):
    def analyse(*words):
        result = CliRunner().invoke(
            app, ["analyse", *words, "--project", example, "--url", server.url]
        )
        assert result.exit_code == 0, result.exception or result.output
        return result.stdout

    return analyse


def test_the_filter_reaches_the_server(analyse, client, example):
    filter = {"age": "55+", "region": "Texas", "since": "2026-02-01", "where": "stance=for"}
    words = [word for name, value in filter.items() for word in (f"--{name}", value)]
    printed = json.loads(analyse("accounting", "--by", "funder", "--json", *words))
    assert printed["rows"]
    assert printed == client.accounting(example, by="funder", limit=15, **filter).model_dump()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("accounting --by theme --by column:stance", "do not add up to 100%"),
        ("audiences --by gender", "delivery, not targeting"),
        ("event 2026-07-01 --days 90", "Before: 2026-04-02 to 2026-06-30"),
        ("timeline --period quarter --top 2", "2026-10-01 (partial)"),
        ("ads --top 2 --theme Energy", "syn-"),
        ("cohesion stance --topics 5", "LDA, 5 topics"),
        ("stance stance --inputs both", "Macro F1"),
        ("ad-map --points 20", "Placed 20 of"),
    ],
)
def test_each_command_prints_its_findings(analyse, words, expected):
    assert expected in analyse(*words.split())
