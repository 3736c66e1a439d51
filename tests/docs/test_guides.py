"""Runs the guides. A `sh` block runs as written; a `bash` block needs something of the reader."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.support.servers import EXAMPLES, Server, environment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
IN_ORDER = "discover http editing accuracy calibration watching analyses studies web-app"
JUDGING = "# Put yes or no"


def blocks(page):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    return re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def judge_sheets(folder):
    for path in [folder / "sheet.csv", folder / "next.csv"]:
        if path.exists():
            rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, rows[0])
                writer.writeheader()
                writer.writerows(
                    row | {"correct": "no" if n % 3 else "yes"} for n, row in enumerate(rows)
                )


def run(page, folder, url=""):
    env = environment(data_dir=folder / "out" / "data")
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    for language, code in blocks(page):
        if language == "python" and "talkpoint" not in code:
            continue
        program = [sys.executable, "-c"] if language == "python" else ["bash", "-euc"]
        for part in re.split(f"(?={JUDGING})", code.replace("http://127.0.0.1:8000", url)):
            if part.startswith(JUDGING):
                judge_sheets(folder)
            done = subprocess.run(
                [*program, part], cwd=folder, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{page}.md:\n{part}\n{done.stderr}"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    return tmp_path


def test_the_guides_run_as_written(checkout):
    with Server(checkout / "out") as server:
        for page in [*IN_ORDER.split(), "security"]:
            assert blocks(page)
            run(page, checkout, server.url)


def test_the_guide_to_backup_and_deletion_runs_with_no_server(checkout):
    run("operations", checkout)
    assert (checkout / "out" / "restored").is_dir()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
