"""A query is read and fingerprinted like a file, changes nothing, and gives no secret away."""

import os
import subprocess

import pytest
import sqlalchemy

from tests.data.tables import assert_same, customers, dataset_of, saved
from tests.operations.support import ASSAY
from tests.operations.test_cluster import postgres  # noqa: F401
from validation_assets.case.translate import build_case
from validation_assets.data.table import TableFile
from validation_assets.records.errors import InputError
from validation_assets.tables.sources import has_changed

TABLE = customers()
QUERY = "-- Who left: 100%\nSELECT * FROM customers WHERE city NOT LIKE 'x:y%' ORDER BY amount;\n"
SECRET = "c0rrect-horse"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
def database(request, tmp_path):
    url = (
        f"sqlite:///{tmp_path}/shop.db" if request.param == "sqlite" else request.getfixturevalue("postgres")
    )
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    TABLE.to_sql("customers", engine, index=False, dtype={"amount": sqlalchemy.Numeric(10, 2)})
    return engine


def queried(folder, database, query=QUERY):
    return TableFile(file=saved(folder, query, "q.sql"), target="churn", read={"database": database}).load()


def execute(engine, statement):
    with engine.begin() as connection:
        return connection.exec_driver_sql(statement)


def test_a_query_gives_the_table_and_the_hash_of_its_result(tmp_path, database, monkeypatch):
    monkeypatch.setenv("SHOP", url := str(database.url).replace("+psycopg2", ""))
    dataset = queried(tmp_path, url)
    assert_same(dataset, dataset_of(TABLE.sort_values("amount")))
    assert queried(tmp_path, "SHOP").facts.sources == dataset.facts.sources
    assert not has_changed(*next(iter(dataset.facts.sources.items())))
    execute(database, "UPDATE customers SET visits = visits + 1")
    assert queried(tmp_path, url).facts.sources != dataset.facts.sources


@pytest.mark.parametrize("query", ["DELETE FROM customers RETURNING *", "DROP TABLE customers", "SELECT x"])
def test_a_query_that_writes_or_fails_changes_nothing(tmp_path, database, query):
    with pytest.raises(InputError, match=r"q\.sql: the query failed"):
        queried(tmp_path, str(database.url), query)
    assert len(queried(tmp_path, str(database.url)).rows) == len(TABLE)


@pytest.mark.parametrize(
    "url", [f"postgresql://me:{SECRET}@127.0.0.1/db", f"mysql://127.0.0.1/db?pwd={SECRET}"]
)
def test_a_secret_in_the_settings_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="ASSAY_DATABASE_PASSWORD") as refusal:
        build_case({"name": "q", "data": {"file": "q.sql", "target": "y", "read": {"database": url}}})
    assert SECRET not in str(refusal.value)


def test_a_database_that_is_not_named_or_not_there(tmp_path, monkeypatch):
    monkeypatch.delenv("ASSAY_DATABASE_URL", raising=False)
    with pytest.raises(InputError, match="ASSAY_DATABASE_URL is not set"):
        queried(tmp_path, None)
    with pytest.raises(InputError, match="is not there"):
        queried(tmp_path, f"sqlite:///{tmp_path}/typo.db")
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.cluster
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_the_password_opens_the_database_and_reaches_no_run(tmp_path, database, monkeypatch):
    execute(database, f"CREATE ROLE reader LOGIN PASSWORD '{SECRET}'; GRANT SELECT ON customers TO reader")
    with (
        database.connect() as connection,
        open(  # noqa: PTH123
            connection.exec_driver_sql("SHOW hba_file").scalar(), "w"
        ) as rules,
    ):
        rules.write("host all all 127.0.0.1/32 scram-sha-256\n")
        rules.flush()
        connection.exec_driver_sql("SELECT pg_reload_conf(), pg_sleep(0.5)")
    url = database.url.set(username="reader")
    monkeypatch.setenv("ASSAY_DATABASE_PASSWORD", "wrong")
    with pytest.raises(InputError, match="password authentication failed"):
        queried(tmp_path, str(url))
    monkeypatch.setenv("ASSAY_DATABASE_PASSWORD", SECRET)
    assert len(queried(tmp_path, str(url)).rows) == len(TABLE)
    whole = {"ASSAY_DATABASE_URL": url.set(password=SECRET).render_as_string(hide_password=False)}
    command = [
        *ASSAY,
        "audit",
        "q.sql",
        "--target",
        "churn",
        "--backends",
        "dummy",
        "--save-case",
        "case.yaml",
    ]
    ended = subprocess.run(command, cwd=tmp_path, env=os.environ | whole, capture_output=True, check=False)
    assert ended.returncode in (0, 3), ended.stderr
    assert list(tmp_path.rglob("dossier.json"))
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(SECRET.encode() in content for content in (*stored, ended.stdout, ended.stderr))
