"""One function for each of the paper's experiments. Each prints a table."""

import csv
import hashlib
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.harness import print_table

from talkpoint.client import Client
from talkpoint_core.contracts import studies
from talkpoint_core.contracts.analyses import AGE_BANDS, Audience
from talkpoint_core.contracts.api import MAX_BATCH, Job
from talkpoint_llm_gateway.settings import GatewaySettings

LABELS = {"climate": "stance", "covid": "moral_foundation"}
MEANINGS = {"0": "pro-energy: for oil, gas and coal", "1": "clean-energy: for climate action"}
DISTANCES = (0.6, 0.5, 0.4, 0.3)
HURRICANE_IDA, FIVE_MONTHS = "2021-08-29", 153


@dataclass
class Lab:
    client: Client
    options: Namespace
    scratch: Path
    llm: str | None = field(default_factory=lambda: GatewaySettings().llm_model)
    _live: dict[str, bool] = field(default_factory=dict)

    def finish(self, job: Job) -> dict[str, Any]:
        job = self.client.wait(job)
        if job.result is None:
            raise SystemExit(f"The {job.kind} job ended as {job.status}: {job.error}")
        return job.result

    def project(self, corpus: str, preset: Any, *, summarise: bool = True) -> str:
        """A project with the corpus's ads and two rounds of arguments."""
        themes = self.options.themes if corpus in LABELS else None
        subset = f"-{hashlib.sha256(repr(themes).encode()).hexdigest()[:6]}" if themes else ""
        name = f"{corpus}-{preset}{subset}"
        if name not in self._live:
            self.client.put_project(name, preset)
            for path in sorted((self.options.data / "paper-ads").glob(_files(corpus))):
                theme_column = "gt_theme" if corpus in LABELS else None
                file = self._numbered(path, themes)
                self.finish(self.client.start_import(name, file, theme_column=theme_column))
        if self._live.get(name) != summarise:
            self.finish(self.client.start_discovery(name, rounds=2, summarise=summarise))
            self._live[name] = summarise
        return name

    def runs(self) -> Iterator[tuple[str, str]]:
        return ((c, preset) for c in self.options.corpora for preset in self.options.presets)

    def _numbered(self, path: Path, themes: list[str] | None) -> Path:
        """A copy with row numbers for ids: a spreadsheet made many of the files' ids equal."""
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if not themes or row["gt_theme"] in themes]
        if not rows:
            raise SystemExit(f"{path.name} has no ads with these themes. Give --corpora too.")
        with (self.scratch / path.name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"id": f"{path.stem}-{n}"} for n, row in enumerate(rows))
        return self.scratch / path.name


def coverage(lab: Lab) -> None:
    """Tables 1 and 2. The extractive writer makes no summary, so only an LLM has both rows."""
    writers = {False: f"{lab.llm}, no summary", True: f"{lab.llm}, summary"}
    print_table(
        ["Corpus", "Preset", "Writer", "Ads", "Round", "Arguments", *(f"< {d}" for d in DISTANCES)],
        [
            (corpus, preset, writer, *row)
            for corpus, preset in lab.runs()
            for summarise, writer in (writers if lab.llm else {True: "extractive"}).items()
            for row in covered(lab.client, lab.project(corpus, preset, summarise=summarise))
        ],
    )


def covered(client: Client, project: str) -> Iterator[tuple[object, ...]]:
    """Each round's coverage. A quoted argument does not count for the ad it was quoted from."""
    arguments = {argument.id: argument.origin for argument in client.arguments(project).arguments}
    ads = [ad for ad in client.ads(project) if ad["text"]]
    records = [{"id": ad["id"], "text": ad["text"], "theme": ad["theme"]} for ad in ads]
    nearest: dict[int, dict[str | None, float]] = {1: defaultdict(float), 2: defaultdict(float)}
    for start in range(0, len(records), MAX_BATCH):
        batch = records[start : start + MAX_BATCH]
        for result in client.map(project, batch, top_k=100, min_similarity=-1)["results"]:
            for match in result["matches"]:
                origin = arguments[match["argument_id"]]
                is_quote = origin.writer == "extractive"
                if is_quote and origin.sources[0].creative_id == match["evidence"]["creative_id"]:
                    continue
                for best in (nearest[n] for n in nearest if n >= (origin.round or 1)):
                    best[result["id"]] = max(best[result["id"]], match["similarity"])
    for number, best in nearest.items():
        shares = (sum(1 - one < d for one in best.values()) / len(ads) for d in DISTANCES)
        so_far = sum((origin.round or 1) <= number for origin in arguments.values())
        yield len(ads), number, so_far, *(f"{share:.1%}" for share in shares)


def cohesion(lab: Lab) -> None:
    """Figure 2, in numbers. LDA does not depend on the preset, so it is fitted once a corpus."""
    rows = []
    for corpus, preset in lab.runs():
        topics = None if preset == lab.options.presets[-1] else []
        job = lab.client.start_cohesion(lab.project(corpus, preset), LABELS[corpus], topics=topics)
        found = studies.Cohesion(**lab.finish(job))
        found.arguments.name += f", {preset}"
        for one in [found.arguments, *found.baselines]:
            shares = (f"{share:.1%}" for share in (one.purity, one.chance_purity, one.coverage))
            rows.append((corpus, one.name, len(one.rows), f"{one.strength:.2f}", *shares))
    print_table(["Corpus", "Rows from", "Rows", "Strength", "Purity", "Chance", "Coverage"], rows)


def stance(lab: Lab) -> None:
    """Table 3, with the head on the embeddings, and with the LLM if there is one."""
    rows = []
    for preset in lab.options.presets:
        for method in ["head", "llm"] if lab.llm else ["head"]:
            found = _stance(lab, preset, method=method, llm_sample=lab.options.llm_sample)
            rows += [_score(f"{found.method}, {preset}", found, score) for score in found.scores]
    print_table(_SCORE, rows)


def fine_tuning(lab: Lab) -> None:
    """Table 3's fine-tuned model, on the split that the first preset's head had."""
    from benchmarks.paper.fine_tuning import Example, fine_tune

    preset = lab.options.presets[0]
    found = _stance(lab, preset, inputs="text")
    examples = {
        ad["id"]: Example(
            ad["text"] or "",
            ad["matches"][0]["text"] if ad["matches"] else "",
            ad["columns"].get("stance", ""),
        )
        for ad in lab.client.ads(lab.project("climate", preset))
    }
    split = {part: [examples[id_] for id_ in ids] for part, ids in found.split.items()}
    scores = (fine_tune(lab.options, inputs, found.labels, split) for inputs in lab.options.inputs)
    print_table(_SCORE, [_score(lab.options.model, found, score) for score in scores])


def audiences(lab: Lab) -> None:
    """Table 9: ads delivered to one age band alone, in California and Texas; then by gender."""
    project, rows = lab.project("targeted", lab.options.presets[-1]), []
    slices: list[tuple[Any, dict[str, Any]]] = [
        ("age", {"region": region, "age": AGE_BANDS}) for region in ("California", "Texas")
    ]
    for by, chosen in [*slices, ("gender", {})]:
        filter, names = chosen | {"only": by}, {}
        if lab.llm:
            job = lab.client.start_entities(project, filter=filter, by=by, creatives=3, top=3)
            groups = studies.Entities(**lab.finish(job)).groups
            names = {one.group: ", ".join(e.name for e in one.entities) for one in groups}
        for group in lab.client.audiences(project, **filter, by=by, top=1).groups:
            where = chosen.get("region", "anywhere")
            rows.append((where, group.group, group.ads, *_top(group), names.get(group.group, "")))
    print_table(["Region", "Only to", "Ads", "Top argument", "Share", "Lift", "Entities"], rows)


def events(lab: Lab) -> None:
    """Figure 3a. The COVID-19 sample has no dates, so Figure 3b cannot be rerun."""
    project = lab.project("targeted", lab.options.presets[-1])
    found = lab.client.event(project, HURRICANE_IDA, days=FIVE_MONTHS, top=4)
    print_table(
        ["Top", "Argument", f"Of {found.before.ads} before", f"Of {found.after.ads} after", "q"],
        [
            (side, one.label, one.before.ads, one.after.ads, one.q_value and f"{one.q_value:.2f}")
            for side, shifts in [("before", found.top_before), ("after", found.top_after)]
            for one in shifts
        ],
    )


_SCORE = ["Model", "Inputs", "Test", "Commonest label", "Accuracy", "95% interval", "Macro F1"]


def _stance(lab: Lab, preset: str, **settings: Any) -> studies.Stance:
    job = lab.client.start_stance(
        lab.project("climate", preset), "stance", meanings=MEANINGS, **settings
    )
    return studies.Stance(**lab.finish(job))


def _score(model: str, found: studies.Stance, score: studies.Score) -> tuple[object, ...]:
    interval = "-".join(f"{bound:.1%}" for bound in score.accuracy_interval)
    figures = f"{found.majority_accuracy:.1%}", f"{score.accuracy:.1%}", interval
    return model, score.inputs, found.test, *figures, f"{score.macro_f1:.1%}"


def _top(group: Audience) -> tuple[str, str, str]:
    if not group.arguments:
        return "", "", ""
    top = group.arguments[0]
    return top.text, f"{top.share:.0%}", f"{top.lift:.1f}"


def _files(corpus: str) -> str:
    return f"{corpus}.csv" if corpus in LABELS else "climate-targeted-*.csv"
