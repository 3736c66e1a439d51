"""Takes the README's screenshot from the example ads: `python -m docs.screenshot`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import chromium
from tests.support.servers import Server, discover_example

TARGET = Path(__file__).parent / "images" / "overview.png"


def main() -> None:
    with TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        discover_example(server.client, "example-ads")
        page = browser.new_page(viewport={"width": 1360, "height": 900}, device_scale_factor=1.5)
        page.goto(f"{server.url}/projects/example-ads")
        page.screenshot(path=TARGET)


if __name__ == "__main__":
    main()
