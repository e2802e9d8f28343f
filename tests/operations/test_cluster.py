"""Two Dask workers, SeaweedFS and PostgreSQL, all real and all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import yaml

from tests.operations.support import ASSAY, environment, eventually, free_port, is_alive, running
from tests.operations.test_durability import finish, numbers, start, write_case
from tests.pipeline.estimators import troubled
from validation_assets.config.bundled import PROFILES
from validation_assets.records.execution import Remote
from validation_assets.store.mirror import Mirror

pytestmark = pytest.mark.cluster

KEYS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
}


def listening(port):
    socket.create_connection(("127.0.0.1", port)).close()
    return True


@pytest.fixture
def postgres():
    tools, port = max(Path("/usr/lib/postgresql").glob("*/bin")), free_port()
    user = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "postgres")
        data = Path(folder, "data")
        create = [tools / "initdb", "--no-sync", "-U", "assay", "-A", "trust", data]
        subprocess.run(create, cwd=folder, check=True, **user)
        command = [tools / "postgres", "-F", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", folder]
        with running(command, Path(folder, "log"), cwd=folder, **user):
            ready = [tools / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
            eventually(lambda: subprocess.run(ready, check=False).returncode == 0)
            yield f"postgresql+psycopg2://assay@127.0.0.1:{port}/postgres"


@pytest.fixture
def object_store(tmp_path):
    import s3fs

    port = free_port()
    ports = [
        f"-{part}.port{kind}={free_port()}"
        for part in ("master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    command = [
        "weed",
        "server",
        f"-dir={tmp_path}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
    ]
    command += [*ports, "-s3", f"-s3.port={port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=40", "-volume.preStopSeconds=0"]
    with running(command, tmp_path / "weed.log", patience=0, cwd=tmp_path, env=environment(**KEYS)):
        eventually(lambda: listening(port))
        url = f"http://127.0.0.1:{port}"
        files = s3fs.S3FileSystem(
            key="test", secret="test-secret", endpoint_url=url, use_listings_cache=False
        )
        files.mkdir("assay")
        yield url, files


def test_a_cluster_gives_a_local_runs_findings_though_a_worker_is_lost(tmp_path, postgres, object_store):
    import sqlalchemy

    (endpoint, files), port = object_store, free_port()
    write_case(tmp_path, "lightgbm", troubled("slow", "none", pause=1.5))
    profile = yaml.safe_load((PROFILES / "cluster.yaml").read_text())
    profile["cluster"]["scheduler"] = scheduler = f"tcp://127.0.0.1:{port}"
    profile["remote"]["options"]["endpoint_url"] = endpoint
    (tmp_path / "profile.yaml").write_text(yaml.safe_dump(profile))
    variables = environment(**KEYS, ASSAY_POSTGRES_URL=postgres, DASK_DISTRIBUTED__WORKER__DAEMON="False")
    on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def run(store):
        command = [*ASSAY, "run", "case.yaml", "--profile", "profile.yaml", "--out", store, "--json"]
        return subprocess.Popen(
            command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    with ExitStack() as stack:

        def dask(name, *arguments):
            command = [sys.executable, "-m", "dask", *arguments, *on_loopback]
            return stack.enter_context(
                running(command, tmp_path / f"{name}.log", cwd=tmp_path, env=variables)
            )

        dask("scheduler", "scheduler", "--port", port)
        alone = ["worker", scheduler, "--nthreads", "1", "--no-nanny", "--local-directory"]
        lost, _ = (dask(name, *alone, tmp_path / name) for name in ("lost", "kept"))
        process = run("first")
        eventually(lambda: any(log.read_text() for log in tmp_path.glob("lost/**/tmp/*/worker.log")))
        family = psutil.Process(lost.pid).children(recursive=True)
        lost.kill()
        clustered = finish(process)
        eventually(lambda: not any(map(is_alive, family)), 60)
        elsewhere = finish(run("second"))

    assert {cell["outcome"] for cell in clustered["cells"]} == {"ok"}
    assert numbers(clustered) == numbers(elsewhere) == numbers(finish(start(tmp_path, "local")))
    assert all(cell["reused"] for cell in elsewhere["cells"])
    manifests = files.glob("assay/evidence/runs/case/*/manifest.json")
    assert json.loads(files.cat(min(manifests)))["run_id"] == clustered["run_id"]
    with sqlalchemy.create_engine(postgres, poolclass=sqlalchemy.NullPool).connect() as database:
        assert database.scalar(sqlalchemy.text("select count(*) from runs where status = 'SUCCESS'")) == 2

    keys = {"key": "test", "secret": "test-secret", "endpoint_url": endpoint}
    with pytest.raises(OSError, match="asasy"):
        Mirror(Remote(url="s3://asasy/evidence", options=keys)).finished("runs/*", "manifest.json")
