import pytest
from present import shops


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return shops.shop(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def edited(tmp_path_factory):
    return shops.edited(tmp_path_factory.getbasetemp())


@pytest.fixture
def visit(browser):
    """Open a page. Whatever a test does there must cause no error and no other request."""
    faults, pages = [], []

    def open_page(path, width=1200, address="", **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        own = path.as_uri(), "blob:"
        page.set_default_timeout(20_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(path.as_uri() + address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
