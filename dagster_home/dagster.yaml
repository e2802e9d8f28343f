telemetry:
  enabled: false
nux:
  enabled: false
# A run uses every core, so one case and one new version run at a time.
concurrency:
  runs:
    tag_concurrency_limits:
      - key: assay/lane
        value: {applyLimitPerUniqueValue: true}
        limit: 1
run_monitoring:
  enabled: true
  poll_interval_seconds: 30
# Workers keep their own logs. Dagster's capture starts two helpers, which answer Ctrl-C with a traceback.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
