"""Reading and steering a page in Chromium."""

from report.runs import METHODS

NAMES = dict(
    zip(METHODS, ["DIVCLUS-T", "Tree search", "Ward", "Ward + k-means", "k-means"], strict=True)
)


def choose(page, method, k):
    page.select_option("article:visible [name=method]", method)
    page.select_option("article:visible [name=k]", str(k))
    page.wait_for_selector(f'article:visible .shown b:text-is("{NAMES[method]}, K = {k}")')


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def cells(page, rows):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(rows).evaluate_all(script)
