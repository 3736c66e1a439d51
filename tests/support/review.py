"""Short ways to edit a catalogue and to read what it matches."""

import csv

from tests.support.servers import EXAMPLES


def edit(client, project, op, argument_id=None, **fields):
    one = {"op": op, **({"argument_id": argument_id} if argument_id else {}), **fields}
    return client.edit(project, [one], client.project(project).catalogue_version)


def judge(client, project, ad_id, argument_id, correct, **more):
    return client.judge(
        project, [{"ad_id": ad_id, "argument_id": argument_id, "correct": correct}], **more
    )


def pushed(client, project, ad_id):
    return [match["argument_id"] for match in client.ad(project, ad_id)["matches"]]


def counts(client, project):
    return {argument.id: argument.ads for argument in client.arguments(project).arguments}


def example_ads(*columns):
    with (EXAMPLES / "ads.csv").open(encoding="utf-8", newline="") as file:
        return [
            {name: row[name] for name in ("id", "text", *columns)} for row in csv.DictReader(file)
        ]
