"""A running `cms ui`, and requests to it."""

import http.client
import json
import os
import subprocess
import tempfile
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from tests.support import SCRIPTS, wait_for_sync


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    def json(self):
        return json.loads(self.content)


class Served:
    expects_a_traceback = False

    def __init__(self, cwd, watch, environment, port=0):
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        options = ["--port", str(port), "--no-open", *["--no-watch"] * (not watch)]
        self.process = subprocess.Popen(
            [SCRIPTS / "cms", "ui", *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            cwd=cwd,
            env=os.environ | environment,
        )
        self.url = self.process.stdout.readline().decode().split()[-1]
        self.host, self.token = urlsplit(self.url).netloc, self.url.partition("token=")[2]

    def request(self, method, path, body=None, headers=None):
        """With the token, unless `headers` are given. A body that is not bytes goes as JSON."""
        sent = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection = http.client.HTTPConnection(self.host, timeout=120)
        try:
            connection.request(method, path, content, {"Content-Type": "application/json"} | sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, route, /, *, code=200, **parameters):
        answer = self.request("GET", f"/v1{route}?{urlencode(parameters, doseq=True)}")
        assert answer.status == code, answer.content
        return answer.json()

    def post(self, route, /, *, code=200, **fields):
        answer = self.request("POST", f"/v1{route}", json.dumps(fields, default=str).encode())
        assert answer.status == code, answer.content
        return answer.json()

    @contextmanager
    def events(self):
        """The name and the data of each, as they come."""

        def parsed(lines):
            for line in lines:
                if line.startswith(b"event: "):
                    yield line.split()[1].decode(), json.loads(next(lines).removeprefix(b"data: "))

        with closing(http.client.HTTPConnection(self.host, timeout=120)) as connection:
            connection.request("GET", "/v1/events", None, {"Authorization": f"Bearer {self.token}"})
            yield parsed(connection.getresponse())

    def open(self, page, view=None, /, **parameters):
        """In a browser, as by the printed address."""
        page.goto(self.url if view is None else f"{self.url}#/{view}?{urlencode(parameters)}")
        return page

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=60)
        wait_for_sync()
        with self.errors:
            self.errors.seek(0)
            printed = self.errors.read().decode(errors="replace")
        assert self.expects_a_traceback or "Traceback" not in printed, printed
