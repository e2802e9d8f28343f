"""A client that acts as the workbench's own pages do, and ways to read those pages."""

import html
import io
import re
import time

import numpy as np
import pandas as pd
import yaml
from starlette.testclient import TestClient

from tests.support import small_table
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


def mistakes(response):
    """The messages that stand at a field, by the field's id."""
    found = re.findall(r'<p class="mistake" id="([^"]+)-mistake">(.*?)</p>', response.text, re.DOTALL)
    return {field: html.unescape(text).strip() for field, text in found}


def shown_case(response):
    return yaml.safe_load(shown_yaml(response))


def key_of(client, table, name):
    return upload(client, table, name).url.path.rpartition("/")[2]


def scored(rows=600, noise=0.0, seed=0):
    """Predictions of a calibrated model, made worse by `noise`, on rows that depend on `seed` alone."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(-0.5, 1.5, rows)
    table = pd.DataFrame({"id": range(rows), "sex": rng.choice(["f", "m"], rows), "risk": risk.round(3)})
    table["amount"] = rng.integers(1, 9, rows) * 100
    table["y"] = (rng.random(rows) < 1 / (1 + np.exp(-risk))).astype(int)
    return table.assign(prediction=(1 / (1 + np.exp(-risk + rng.normal(0, noise, rows)))).round(4))


def logged(rows=1400):
    days = pd.Timestamp("2025-01-06") + pd.to_timedelta(np.arange(rows) * 28 // rows, "D")
    return scored(rows, seed=1).assign(day=days.strftime("%Y-%m-%d"))


def in_mixed_units():
    return small_table().assign(mass=[f"{60 + n / 10} {'kg' if n % 2 else 'lb'}" for n in range(240)])
