# Several machines. Copy this file and put in your own addresses; it needs the extra "cluster".
# Start each Dask worker with DASK_DISTRIBUTED__WORKER__DAEMON=False, so that it may start processes.
cluster:
  scheduler: tcp://127.0.0.1:8786
  threads: 1
remote:
  url: s3://assay/evidence  # keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  options:
    endpoint_url: http://127.0.0.1:8333
dagster:
  storage:
    postgres:
      postgres_url:
        env: ASSAY_POSTGRES_URL
