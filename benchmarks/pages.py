"""How long each page of the web app, and the report, takes on 100,000 ads.

The project is that of `benchmarks.analyses`. Server and client share this process, so CPU time
covers both. A page's time runs until its HTML has arrived. `ages` and `reach` are sections that
the overview and an argument's page fetch after they are shown.
"""

from functools import partial
from itertools import islice
from statistics import median

from benchmarks.analyses import PROJECT, SLICE, large_project, seconds, shown
from benchmarks.harness import print_table

PAGES = [
    "",
    "/ages",
    "/arguments",
    f"/arguments?{SLICE}",
    "/arguments/{argument}",
    "/arguments/{argument}/reach",
    "/audiences",
    "/audiences?by=region",
    f"/audiences?{SLICE}",
    "/funders",
    "/timeline",
    f"/timeline?date=2024-07-21&{SLICE}",
    "/ads",
    "/ad?id={ad}",
    "/ad-map",
    "/labels",
    "/map",
    "/judge",
    "/judge?kind=random",
    "/accuracy",
    "/proposals",
    "/catalogue",
    "/history",
    "/data",
]


def main() -> None:
    with large_project("python -m benchmarks.pages", __doc__) as (client, rows, options):
        http = client._http  # it holds the address and key of the server in this process
        if not any(job.kind == "map" for job in client.jobs(PROJECT)):
            client.wait(client.start_ad_map(PROJECT))
        client.draw_sample(PROJECT)
        largest = max(client.arguments(PROJECT).arguments, key=lambda argument: argument.ads)
        ids = {"argument": largest.id, "ad": next(client.ads(PROJECT))["id"]}

        def load(path: str) -> None:
            http.get(http.base_url.join(path.format(**ids))).raise_for_status()

        def timed(path: str, new_ads: int) -> str:
            times = []
            for _ in range(options.repeats):
                if new_ads:
                    client.add_ads(PROJECT, list(islice(rows, new_ads)))
                times.append(seconds(partial(load, path)))
            return shown(*map(median, zip(*times, strict=True)))

        paths = ["/", *(f"/projects/{PROJECT}{page}" for page in PAGES)]
        paths.append(f"/v1/projects/{PROJECT}/exports/report.html")
        print(f"{client.project(PROJECT).ads:,} ads. Seconds, wall (CPU).")
        print(
            f"The first overview, which loads the ads: {shown(*seconds(partial(load, paths[1])))}\n"
        )
        print_table(
            ["Page", "At rest", "After 100 new ads"],
            [(f"`{path}`", timed(path, 0), timed(path, 100)) for path in paths],
        )


if __name__ == "__main__":
    main()
