"""The page in Firefox, opened from disk."""

import base64
import shutil

import pytest
from PIL import Image
from present.firefox import firefox, until

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
SHOWN = "document.querySelector('article').dataset.shown"
STATE = """[document.querySelectorAll('.card').length,
    document.querySelectorAll('.map text[data-label]').length,
    ...[...document.querySelectorAll('.selector select')].map(each => each.value)]"""


@pytest.mark.slow
@pytest.mark.skipif(PROGRAM is None, reason="Firefox is not on the PATH")
def test_the_choice_survives_back_and_reload_and_can_be_taken_away(shop, tmp_path):
    with firefox(PROGRAM, tmp_path) as page:
        page.call("Navigate", url=(shop.folder / "report.html").as_uri())
        page.wait_for(f"{SHOWN} == 'search/3'")
        page.click("[name=k] [value='5']")
        page.wait_for(f"{SHOWN} == 'search/5'")
        page.click("[name=method] [value=kmeans]")
        page.wait_for(f"{SHOWN} == 'kmeans/5'")
        page.call("Refresh")
        page.wait_for(f"{SHOWN} == 'kmeans/5'")
        assert page.evaluate(STATE) == [5, 5, "shop", "5", "kmeans"]
        page.call("Back")
        page.wait_for(f"{SHOWN} == 'search/5'")
        assert page.evaluate(STATE) == [5, 5, "shop", "5", "search"]

        page.call("Back")
        page.wait_for(f"{SHOWN} == 'search/3'")
        page.click("[name=sql] [value=mysql]")
        page.wait_for("document.querySelector('.sql code').textContent.includes('`')")
        page.click("[data-do=copy]")
        assert page.wait_for("document.querySelector('[role=status]').textContent") == "Copied."
        page.click("[value='tree.png']")
        picture = tmp_path / "shop-search-k3-tree.png"
        until(lambda: picture.exists() and picture.read_bytes().endswith(b"IEND\xaeB`\x82"))
        assert Image.open(picture).convert("L").getextrema() == (0, 255)
        assert base64.b64decode(page.call("Print")).startswith(b"%PDF")
