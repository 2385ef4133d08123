"""Firefox, steered through its own Marionette protocol, which needs no driver."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

OFFLINE = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
}


class Firefox:
    def __init__(self, stream):
        self.stream, self.sent = stream, 0
        self._receive()
        self.call("NewSession")

    def call(self, command, **parameters):
        self.sent += 1
        message = json.dumps([0, self.sent, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._receive()
        assert error is None, error
        return answer.get("value", answer) if isinstance(answer, dict) else answer

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}")

    def click(self, selector):
        (element,) = self.call("FindElement", using="css selector", value=selector).values()
        self.call("ElementClick", id=element)

    def wait_for(self, expression):
        return until(lambda: self.evaluate(expression))

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))


def until(found, seconds=90):
    end = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.1)
    return value


@contextmanager
def firefox(program, folder):
    """Its profile and its downloads go into ``folder``."""
    profile = folder / "profile"
    profile.mkdir()
    settings = OFFLINE | {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process:
        try:
            port = profile / "MarionetteActivePort"
            address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text()))
            with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
