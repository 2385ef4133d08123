import hashlib
import io
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.workflow import download

DATA = Path(__file__).parents[2] / "data"
BODY = b"".join(b"%d,%d\n" % (i, i * i) for i in range(2000))
ARCHIVE = "/static/public/7/some+table.zip"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ZIP = zipped({"Index": b"", "old/t.data": b"outdated", "inner/t.data": BODY})


class Handler(BaseHTTPRequestHandler):
    """Gives a path's replies in turn and repeats the last: bytes, a status, "cut" or "stall"."""

    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply == "stall":
            self.server.finished.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(ZIP if reply == "cut" else reply)))
            self.end_headers()
            self.wfile.write(ZIP[:100] if reply == "cut" else reply)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.replies, httpd.asked, httpd.finished = {}, [], threading.Event()
        httpd.base = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.005,), daemon=True).start()
        yield httpd
        httpd.finished.set()
        httpd.shutdown()


@pytest.fixture
def fetch(tmp_path, server):
    """Fetches t.data and returns its bytes, checking that nothing else is left behind."""
    for name in ("bundle", "mirror", "out"):
        (tmp_path / name).mkdir()

    def run(**options):
        defaults = {
            "file": "t.data",
            "sha256": hashlib.sha256(BODY).hexdigest(),
            "url": server.base + ARCHIVE,
            "source": "uci",
            "bundled": tmp_path / "bundle",
        }
        target = tmp_path / "out" / "raw"
        try:
            download.fetch(target, **defaults | options)
        except RulecutError:
            assert list(target.parent.iterdir()) == []
            raise
        assert list(target.parent.iterdir()) == [target]
        return target.read_bytes()

    return run


def test_bundled_copy_needs_no_network(fetch, server, tmp_path):
    (tmp_path / "bundle/t.data").write_bytes(BODY)
    assert fetch(source="bundled") == BODY
    assert fetch(source="uci", url=None) == BODY
    assert server.asked == []


def test_damaged_or_absent_bundled_copy(fetch, tmp_path):
    with pytest.raises(RulecutError, match="no such file"):
        fetch(source="bundled", url=None)
    (tmp_path / "bundle/t.data").write_bytes(BODY + b"\n")
    with pytest.raises(RulecutError, match="checksum"):
        fetch(source="bundled")


@pytest.mark.parametrize("source", ["uci", "bundled"])
@pytest.mark.parametrize("reply", [ZIP, BODY], ids=["zip", "plain"])
def test_download(fetch, server, source, reply):
    server.replies[ARCHIVE] = [reply]
    assert fetch(source=source) == BODY


def test_a_wanted_file_that_is_itself_a_zip_stays_packed(fetch, server):
    server.replies[ARCHIVE] = [ZIP]
    assert fetch(file="t.xlsx", sha256=hashlib.sha256(ZIP).hexdigest().upper()) == ZIP


def test_download_only_file_offline(fetch):
    with socket.socket() as deaf:  # Bound but not listening, so it refuses connections.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RulecutError, match=r"t\.data.*not bundled.*refused.*`source`") as info:
            fetch(source="bundled", url=f"http://127.0.0.1:{deaf.getsockname()[1]}/t.zip")
    assert "\n" not in str(info.value)


FAULTS = {
    "cut": ("cut", "transfer failed"),
    "stall": ("stall", "timed out"),
    "busy": (503, "503"),
    "wrong bytes": (b"<html>", "checksum"),
    "wrong member": (zipped({"t.data": b"1"}), "checksum"),
    "no member": (zipped({"not.data": BODY}), "holds no t.data"),
    "damaged archive": (ZIP[:400] + bytes(50) + ZIP[450:], "cannot be read"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_retried_and_then_reported(fetch, server, monkeypatch, fault):
    reply, message = FAULTS[fault]
    if fault == "stall":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", (5, 0.3))
    server.replies[ARCHIVE] = [reply]
    with pytest.raises(RulecutError, match=message):
        fetch(retries=1)
    assert server.asked == [ARCHIVE] * 2
    server.replies[ARCHIVE] = [reply, ZIP]
    assert fetch() == BODY


def test_not_found_is_not_retried(fetch, server):
    with pytest.raises(RulecutError, match="HTTP 404"):
        fetch()
    assert server.asked == [ARCHIVE]


@pytest.mark.parametrize("name", ["t.data", "some+table.zip", "7/some+table.zip"])
def test_mirrors(fetch, server, tmp_path, name):
    content = BODY if name == "t.data" else ZIP
    path = tmp_path / "mirror" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    assert fetch(source=str(tmp_path / "mirror")) == BODY
    assert server.asked == []
    server.replies[f"/mirror/{name}"] = [content]
    assert fetch(source=f"{server.base}/mirror/") == BODY
    assert ARCHIVE not in server.asked


@pytest.mark.parametrize("remote", [False, True])
def test_only_a_file_without_an_address_falls_back_on_the_bundle(fetch, server, tmp_path, remote):
    source = server.base if remote else str(tmp_path / "mirror")
    (tmp_path / "bundle/t.data").write_bytes(BODY)
    with pytest.raises(RulecutError, match=r"some\+table\.zip"):
        fetch(source=source)
    assert fetch(source=source, url=None) == BODY

    (tmp_path / "out/raw").unlink()
    (tmp_path / "mirror/t.data").write_bytes(b"wrong")
    server.replies["/t.data"] = [b"wrong"]
    with pytest.raises(RulecutError, match="checksum"):
        fetch(source=source, url=None)


def test_bad_settings(fetch, tmp_path):
    with pytest.raises(RulecutError, match="neither a folder nor"):
        fetch(source=str(tmp_path / "typo"), url=None)
    with pytest.raises(RulecutError, match="not an http"):
        fetch(url="t.zip")
    with pytest.raises(RulecutError, match="retries"):
        fetch(retries=-1)


def test_unwritable_target(tmp_path):
    (tmp_path / "t.data").write_bytes(BODY)
    with pytest.raises(RulecutError, match="Could not write"):
        download.fetch(
            tmp_path / "t.data" / "raw",
            file="t.data",
            sha256=hashlib.sha256(BODY).hexdigest(),
            url=None,
            source="bundled",
            bundled=tmp_path,
        )


def test_every_gap_to_a_published_figure_has_a_reason():
    reference = pd.read_csv(Path(__file__).parents[1] / "reference/explained_inertia.csv")
    published = pd.read_csv(DATA / "published.csv")
    pd.testing.assert_frame_equal(published, reference.drop(columns="recomputed"))
    gaps = reference[(reference.published - reference.recomputed).abs() > 0.1]
    reasons = gaps.merge(pd.read_csv(DATA / "differences.csv"), on=["dataset", "method"])
    assert (reasons.k_y.isna() | (reasons.k_x == reasons.k_y)).sum() == len(gaps) == 65
