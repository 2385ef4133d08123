import json
import shutil
from contextlib import contextmanager
from functools import partial
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from driving import shop

from rulecut import segment
from rulecut.editor import opening
from rulecut.editor.server import serving
from rulecut.editor.session import Session


class Client:
    """Asks the test's own server what the page's script would."""

    def __init__(self, session, address):
        self.session, self.address, self.parts = session, address, urlsplit(address)

    def send(self, path, body=None, headers=None, token=None, **query):
        token = self.parts.query.removeprefix("token=") if token is None else token
        address = f"http://{self.parts.netloc}/{path}?{urlencode(query | {'token': token})}"
        try:
            with build_opener(ProxyHandler({})).open(Request(address, body, headers or {})) as got:
                return got.status, got.read()
        except HTTPError as error:
            return error.code, error.read()

    def do(self, do, version=None, **arguments):
        step = {"do": do, "version": self.session.version if version is None else version}
        assert self.send("do", json.dumps(step | arguments).encode())[0] == 204
        self.session.wait()
        return not self.session.failed

    def view(self, **query):
        status, body = self.send("view", **query)
        assert status == 200
        return json.loads(body)["html"]

    @property
    def tree(self):
        return self.session.step.tree

    @property
    def folder(self):
        return self.session.folder.path


def written(path):
    rows = shop(rows=240)
    rows["left"] = ((rows["age"] < 35) ^ (rows.index % 11 == 0)).map({True: "yes", False: "no"})
    rows.to_csv(path, index=False)
    return path


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written(tmp_path / "shop.csv")


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    segment(written(folder / "shop.csv"), clusters=(2, 3)).save(folder / "results")
    return folder / "results"


@pytest.fixture
def opened():
    """Serve a table, a folder or nothing, as `rulecut open` does."""

    @contextmanager
    def serve(place=None):
        session = Session()
        if place and opening.holds_results(place):
            session.open(partial(opening.from_folder, place, None))
        elif place:
            session.open(partial(opening.from_table, str(place), None))
        session.wait()
        assert not session.failed, session.message
        try:
            with serving(session) as address:
                yield Client(session, address)
        finally:
            session.close()

    return serve


@pytest.fixture
def client(opened, results, tmp_path):
    with opened(shutil.copytree(results, tmp_path / "results")) as own:
        yield own
