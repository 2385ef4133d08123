"""Who gets an answer, and which files. Every request goes to the test's own server."""

import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from rulecut.cli import main

PATHS = [("", None), ("view", None), ("files/report.html", None), ("do", b'{"do": "finish"}')]


def test_only_its_own_page_with_the_token_is_answered(opened):
    with opened() as client:
        port = client.parts.port
        assert client.parts.hostname == "127.0.0.1"
        for path, body in [*PATHS, ("upload/table", b"a,b")]:
            for fault in [
                {"token": ""},
                {"token": "é"},
                {"headers": {"Host": f"other.invalid:{port}"}},
                {"headers": {"Origin": "http://other.invalid"}},
                {"headers": {"Origin": "null"}},
            ]:
                assert client.send(path, body, **fault)[0] == 403
        assert not client.session.over.is_set()
        own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        assert client.send("", headers=own)[0] == 200
        assert [client.send("do", body)[0] for body in (b"{", b"[]", b'{"do": "x"}')] == [400] * 3


@pytest.mark.slow
def test_no_file_is_served_but_those_on_offer(client):
    assert client.send("files/segments.pptx")[1].startswith(b"PK")
    for name in ("config.yaml", "..%2Fshop.csv", "../shop.csv", "new-labels"):
        assert client.send(f"files/{name}")[0] == 404


def test_a_file_that_is_no_table_leaves_nothing_behind(opened, table):
    with opened() as client:
        assert client.send("upload/table", b"", name="../empty.csv")[0] == 204
        client.session.wait()
        assert client.session.failed and "Drop a table" in client.view()
    assert list(table.parent.iterdir()) == [table]


def test_a_bad_place_or_port_is_an_error(opened, capsys, tmp_path):
    assert main(["open", str(tmp_path / "absent.csv"), "--no-browser"]) == 1
    assert "no file or folder" in capsys.readouterr().err
    with opened() as client:
        assert main(["open", "--no-browser", "--port", str(client.parts.port)]) == 1
    assert "cannot be used" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_prints_its_address_and_ends_when_told(opened, tmp_path):
    command = [sys.executable, "-m", "rulecut", "open", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            with opened() as client:
                client.parts = urlsplit(process.stdout.readline().strip())
                assert client.send("do", b'{"do": "finish"}')[0] == 204
            assert process.wait(60) == 0
        finally:
            process.kill()
