"""Reading and steering a page in Chromium."""

from present.runs import METHODS

NAMES = dict(
    zip(METHODS, ["DIVCLUS-T", "Tree search", "Ward", "Ward + k-means", "k-means"], strict=True)
)


def choose(page, method, k):
    page.select_option("[name=method]", method)
    page.wait_for_selector(f'article:visible[data-shown^="{method}/"]')
    page.select_option("[name=k]", str(k))
    wait_for(page, method, k)


def wait_for(page, method, k):
    page.wait_for_selector(f'article:visible[data-shown="{method}/{k}"]')


def unfold(page):
    page.evaluate("document.querySelectorAll('.statistics').forEach(each => each.open = true)")


def download(page, name):
    with page.expect_download() as started:
        page.click(f"[value='{name}']")
    return started.value


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def cells(page, rows):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(rows).evaluate_all(script)
