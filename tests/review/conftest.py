import pytest

ARGUMENTS = {
    "jobs": "Wind farms create good jobs in rural counties.",
    "bills": "Solar power lowers household electricity bills.",
    "buses": "More frequent buses would ease traffic in the city.",
}
ADS = {
    "jobs": "Wind farms are creating good jobs across our rural counties.",
    "jobs-copy": "Wind farms are creating good jobs across our rural counties.",
    "bills": "Solar power means lower electricity bills for every household.",
    "buses": "Running buses more frequently would ease the city's traffic.",
    "cake": "Our bakery sells lemon cake on Sundays.",
}


@pytest.fixture
def fill():
    """Give a project three arguments and five ads, each named for what it says."""

    def fill(client, project):
        client.put_project(project)
        edits = [{"op": "add", "id": id_, "text": text} for id_, text in ARGUMENTS.items()]
        client.edit(project, edits, 0)
        client.add_ads(project, [{"id": id_, "text": text} for id_, text in ADS.items()])
        return project

    return fill


@pytest.fixture
def small(client, project, fill):
    return fill(client, project)
