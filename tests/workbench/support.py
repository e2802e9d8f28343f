"""A client that acts as the workbench's own pages do, and ways to read those pages."""

import html
import io
import re
import time

from starlette.testclient import TestClient

from validation_assets.workbench.app import build_app

ADDRESS = "http://127.0.0.1:8642"


def client_of(store, drafter=None):
    return TestClient(build_app(store, drafter), base_url=ADDRESS, headers={"Origin": ADDRESS})


def upload(client, content, name="table.csv"):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    return client.post("/datasets", files={"table": (name, io.BytesIO(content))})


def words(response):
    body = response.text.partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def shown_yaml(response):
    return html.unescape(re.search(r'<pre id="yaml">(.*?)</pre>', response.text, re.DOTALL)[1])


def posted(form):
    return {name: form.every(name) for name, _ in form.pairs}


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
