"""Labelled arguments and ads, from the public sets and the model-written files."""

import csv
import gzip
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
WRITTEN = ROOT / "training" / "data" / "written"
BENCHMARKS = ROOT / "benchmarks" / "data"


@dataclass(frozen=True)
class Statement:
    """A text on one side (1 or -1) of a topic, and the ids of the arguments it makes.

    A key point is the tidy wording of its one argument. ``undecided`` holds the arguments
    that the labels neither give nor deny it. Chatter, which takes no side, has side 0.
    """

    text: str
    side: int
    arguments: frozenset[str] = frozenset()
    undecided: frozenset[str] = frozenset()
    is_key_point: bool = False


@dataclass(frozen=True)
class Topic:
    name: str
    statements: tuple[Statement, ...]

    def key_points(self, side: int) -> list[Statement]:
        return [s for s in self.statements if s.side == side and s.is_key_point]

    def texts(self, side: int) -> list[Statement]:
        return [s for s in self.statements if s.side == side and not s.is_key_point]


@dataclass(frozen=True)
class ClaimPair:
    """A claim, its opposite, and the ads that push each."""

    subject: str
    claim: str
    opposite: str
    ads_for: tuple[str, ...]
    ads_against: tuple[str, ...]
    language: str = "en"


@dataclass(frozen=True)
class LabelledAd:
    text: str
    arguments: frozenset[str]


def data_folder() -> Path:
    return Path(os.environ.get("TALKPOINT_TEST_DATA", ROOT.parent / "shared" / "data"))


def load_argkp(split: str) -> list[Topic]:
    """Read ArgKP-2021's ``train`` or ``dev``. A pair with no label is undecided."""
    folder = data_folder() / "argkp"
    labels: dict[str, dict[str, bool]] = defaultdict(dict)
    for row in _read_csv(folder / f"labels_{split}.csv"):
        labels[row["arg_id"]][row["key_point_id"]] = row["label"] == "1"
    topics: dict[str, list[Statement]] = defaultdict(list)
    candidates: dict[tuple[str, int], set[str]] = defaultdict(set)
    for row in _read_csv(folder / f"key_points_{split}.csv"):
        side, own = int(row["stance"]), frozenset([row["key_point_id"]])
        topics[row["topic"]].append(Statement(row["key_point"], side, own, is_key_point=True))
        candidates[row["topic"], side] |= own
    for row in _read_csv(folder / f"arguments_{split}.csv"):
        side, known = int(row["stance"]), labels[row["arg_id"]]
        made = frozenset(key for key, matches in known.items() if matches)
        undecided = frozenset(candidates[row["topic"], side] - known.keys())
        topics[row["topic"]].append(Statement(row["argument"], side, made, undecided))
    return [Topic(name, tuple(statements)) for name, statements in topics.items()]


def load_perspectrum(split: str) -> list[Topic]:
    """Read Perspectrum's ``train``, ``dev`` or ``test``: one topic a claim, named by the claim.

    Each group of equivalent statements is an argument, and its first statement the key point.
    """
    folder = data_folder() / "perspectrum"
    splits = json.loads((folder / "dataset_split_v1.0.json").read_bytes())
    pool = json.loads((folder / "perspective_pool_v1.0.json").read_bytes())
    texts = {row["pId"]: row["text"].strip() for row in pool}
    topics = []
    for claim in json.loads((folder / "perspectrum_with_answers_v1.0.json").read_bytes()):
        if splits[str(claim["cId"])] != split:
            continue
        statements = []
        for number, group in enumerate(claim["perspectives"]):
            side = 1 if group["stance_label_3"] == "SUPPORT" else -1
            wordings = dict.fromkeys(texts[pid] for pid in group["pids"])
            statements += _argument(f"{claim['cId']}-{number}", side, wordings)
        topics.append(Topic(claim["text"].strip(), tuple(statements)))
    return topics


def load_claim_pairs(*paths: Path) -> list[ClaimPair]:
    """Read model-written claim pairs, one JSON object a line."""
    rows = (json.loads(line) for path in paths for line in read_lines(path))
    return [
        ClaimPair(
            row["subject"],
            row["claim"],
            row["opposite"],
            tuple(row["for"]),
            tuple(row["against"]),
            row.get("language", "en"),
        )
        for row in rows
    ]


def load_chatter() -> dict[str, list[str]]:
    """For model-written subjects, sentences that mention them and push none of their claims."""
    rows = map(json.loads, read_lines(WRITTEN / "chatter.jsonl"))
    return {row["subject"]: row["chatter"] for row in rows}


def topics_from_pairs(pairs: Iterable[ClaimPair], chatter: Mapping[str, list[str]]) -> list[Topic]:
    """Make a topic of each subject. The opposite of argument ``a`` is ``opposite_of(a)``."""
    topics: dict[str, list[Statement]] = defaultdict(list)
    for number, pair in enumerate(pairs):
        own = str(number)
        topics[pair.subject] += _argument(own, 1, [pair.claim, *pair.ads_for])
        topics[pair.subject] += _argument(opposite_of(own), -1, [pair.opposite, *pair.ads_against])
    for subject, statements in topics.items():
        statements += [Statement(text, 0) for text in chatter.get(subject, [])]
    return [Topic(name, tuple(statements)) for name, statements in topics.items()]


def opposite_of(argument: str) -> str:
    return argument[1:] if argument.startswith("~") else f"~{argument}"


def pairs_from_topics(topics: Iterable[Topic]) -> list[ClaimPair]:
    """Pair each topic's arguments across its sides, in order; their other wordings are the ads.

    For Perspectrum, which has no direct denials: the opposite is an argument of the other side.
    """
    pairs = []
    for topic in topics:
        for claim, opposite in zip(topic.key_points(1), topic.key_points(-1), strict=False):
            ads_for, ads_against = (
                tuple(s.text for s in topic.texts(point.side) if s.arguments == point.arguments)
                for point in (claim, opposite)
            )
            if ads_for or ads_against:
                pairs.append(ClaimPair(topic.name, claim.text, opposite.text, ads_for, ads_against))
    return pairs


def load_climate_obstruction() -> tuple[dict[str, str], list[LabelledAd]]:
    """Return the narratives' wording by id, and the ads of train and dev together."""
    folder = data_folder() / "climate-obstruction"
    arguments = {row["id"]: row["text"] for row in _read_csv(folder / "arguments.csv")}
    ads = []
    for row in _read_csv(folder / "train.csv") + _read_csv(folder / "dev.csv"):
        labels = frozenset(row[f"Typology {n}"].strip() for n in range(1, 5))
        ads.append(LabelledAd(row["ad_creative_body"], labels.intersection(arguments)))
    return arguments, ads


def load_us_ads() -> list[str]:
    """The Wesleyan Media Project's 9,439 distinct US ad bodies of 2022, shuffled."""
    with gzip.open(data_folder() / "scale" / "us-2022-ads.csv.gz", "rt", encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8").splitlines() if line.strip()]


def _argument(argument: str, side: int, wordings: Iterable[str]) -> list[Statement]:
    own = frozenset([argument])
    return [Statement(text, side, own, is_key_point=n == 0) for n, text in enumerate(wordings)]


def _read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
