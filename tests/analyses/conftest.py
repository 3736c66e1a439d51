import random
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

CLAIMS = {
    "Wind farms bring good jobs to rural counties.": "Energy",
    "Gas prices are crushing working families.": "Energy",
    "Every child deserves a free school lunch.": "Schools",
    "Rents are high because we build too few homes.": None,
}
AGES = ["13-17", "18-24", "25-34", "35-44", "45-54", "55-64", "65+", "Unknown"]


def _shares(rng, keys):
    weights = [rng.random() for _ in keys]
    return [key | {"percentage": w / sum(weights)} for key, w in zip(keys, weights, strict=True)]


def _bounds(rng):
    lower = rng.choice([0, 100, 5000, 1_000_000])
    kinds = [{"lower_bound": lower, "upper_bound": 2 * lower + 99}] * 30
    return rng.choice([*kinds, {"lower_bound": lower}, {"upper_bound": 99}, None, None])


def untidy_ad(rng, number):
    """Any field can be missing, a range can be open, and an ad can have two creatives or none."""
    claims = [*CLAIMS, "Our spring shoe sale starts on Friday."]
    texts = [f"{rng.choice(claims)} Call {rng.randrange(20)}." for _ in range(2)]
    people = [
        {"age": age, "gender": gender}
        for age in rng.sample(AGES, rng.choice([1, 2, 6]))
        for gender in rng.sample(["female", "male", "unknown"], rng.choice([1, 3]))
    ]
    places = [
        {"region": name} for name in rng.sample(["Texas", "Ohio", "Utah"], rng.choice([1, 3]))
    ]
    optional = {
        "funder": rng.choice(["Acme", "Bolt & Co", "O'Neill <b>"]),
        "ad_delivery_start_time": str(date(2024, 5, 10) + timedelta(rng.randrange(130))),
        "currency": rng.choice(["USD", "USD", "EUR"]),
        "spend": _bounds(rng),
        "impressions": _bounds(rng),
        "demographic_distribution": _shares(rng, people),
        "delivery_by_region": _shares(rng, places),
        "side": rng.choice(["for", "against", "a=b"]),
    }
    return {
        "id": f"ad-{number}",
        "ad_creative_bodies": texts[: rng.choice([0, 2, 2, *[1] * 12])],
        "theme": rng.choice([None, None, "Energy", "Schools"]),
        **{name: value for name, value in optional.items() if rng.random() > 0.08},
    }


@pytest.fixture(scope="session")
def fill(client):
    def fill(project, ads, seed=0):
        wanted = [{"text": text, "theme": theme} for text, theme in CLAIMS.items()]
        arguments = client.add_arguments(project, wanted)
        rng = random.Random(seed)
        client.add_ads(project, [untidy_ad(rng, number) for number in range(ads)])
        return [argument.id for argument in arguments]

    return fill


@pytest.fixture(scope="session")
def untidy(client, fill):
    """A project that no test changes, with its stored ads and its arguments' ids."""
    name = client.put_project("untidy").name
    arguments = fill(name, 500)
    return SimpleNamespace(name=name, arguments=arguments, ads=list(client.ads(name)))
