run():
  out: {keyword: true, default: null}
  device: {keyword: true}
  jobs: {keyword: true}
  timeout: {keyword: true}
  memory_mb: {keyword: true}
  retry_failed: {keyword: true}
  smoke: {keyword: true}
  release: {keyword: true}
  remote: {keyword: true}
  cluster: {keyword: true}
  dagster: {keyword: true}
  nightly: {keyword: true}
  webhook_env: {keyword: true}
  profile: {keyword: true}
  path: {position: 0, keyword: true, required: true}
  case: {keyword: true, default: null}
  prepare: {keyword: true, default: null}
  backend: {keyword: true, default: null}
  regressor: {keyword: true, default: null}
  battery: {keyword: true, default: null}
  allow_remote: {keyword: true, default: false}
  live: {keyword: true, default: null}
  outputs_from: {keyword: true, default: null}
audit():
  out: {keyword: true, default: null}
  device: {keyword: true}
  jobs: {keyword: true}
  timeout: {keyword: true}
  memory_mb: {keyword: true}
  retry_failed: {keyword: true}
  smoke: {keyword: true}
  release: {keyword: true}
  remote: {keyword: true}
  cluster: {keyword: true}
  dagster: {keyword: true}
  nightly: {keyword: true}
  webhook_env: {keyword: true}
  profile: {keyword: true}
  table: {position: 0, keyword: true, required: true}
  target: {keyword: true, default: null}
  group: {keyword: true, default: null}
  time: {keyword: true, default: null}
  task: {keyword: true, default: null}
  positive: {keyword: true, default: null}
  id: {keyword: true, default: null}
  drop: {keyword: true, default: null}
  keep: {keyword: true, default: null}
  categorical: {keyword: true, default: null}
  drop_missing_labels: {keyword: true, default: null}
  test: {keyword: true, default: null}
  read: {keyword: true, default: null}
  split: {keyword: true, default: null}
  cv: {keyword: true, default: null}
  purge_gap: {keyword: true, default: null}
  seeds: {keyword: true, default: null}
  backends: {keyword: true, default: null}
  incumbent: {keyword: true, default: null}
  candidate: {keyword: true, default: null}
  baseline: {keyword: true, default: null}
  thresholds: {keyword: true, default: null}
  name: {keyword: true, default: null}
  settings: {keyword: true, default: null}
  save_case: {keyword: true, default: null}
compare():
  incumbent: {position: 0, keyword: true, required: true}
  candidate: {position: 1, keyword: true, required: true}
  thresholds: {keyword: true, default: null}
  seed: {keyword: true, default: 0}
  out: {keyword: true, default: null}
  run: {keyword: true, default: null}
  baseline: {keyword: true, default: null}
  positive: {keyword: true, default: null}
  task: {keyword: true, default: null}
  categorical: {keyword: true, default: null}
  read: {keyword: true, default: null}
  name: {keyword: true, default: null}
check_rules():
  out: {keyword: true, default: null}
  device: {keyword: true}
  jobs: {keyword: true}
  timeout: {keyword: true}
  memory_mb: {keyword: true}
  retry_failed: {keyword: true}
  smoke: {keyword: true}
  release: {keyword: true}
  remote: {keyword: true}
  cluster: {keyword: true}
  dagster: {keyword: true}
  nightly: {keyword: true}
  webhook_env: {keyword: true}
  profile: {keyword: true}
  model: {position: 0, keyword: true, required: true}
  domain: {position: 1, keyword: true, required: true}
  data: {position: 2, keyword: true, required: true}
  searcher: {keyword: true, default: null}
  pop_size: {keyword: true, default: null}
  max_iters: {keyword: true, default: null}
  seed_size: {keyword: true, default: null}
  seed_ratio: {keyword: true, default: null}
  seed: {keyword: true, default: null}
  allow: {keyword: true, default: null}
  share: {keyword: true, default: null}
  proof_cells: {keyword: true, default: null}
  skip_mispredicted: {keyword: true, default: null}
  replay: {keyword: true, default: null}
  version: {keyword: true, default: null}
  columns: {keyword: true, default: null}
  classes: {keyword: true, default: null}
  task: {keyword: true, default: null}
  positive: {keyword: true, default: null}
  id: {keyword: true, default: null}
  drop: {keyword: true, default: null}
  keep: {keyword: true, default: null}
  categorical: {keyword: true, default: null}
  read: {keyword: true, default: null}
  name: {keyword: true, default: null}
  precision: {keyword: true, default: null}
gate():
  repository: {position: 0, keyword: true, default: .}
  config: {keyword: true, default: null}
  base: {keyword: true, default: null}
  python: {keyword: true, default: null}
  timeout: {keyword: true, default: null}
  out: {keyword: true, default: null}
  outputs: {keyword: true, default: []}
paired_interval():
  y: {position: 0, keyword: true, required: true}
  incumbent: {position: 1, keyword: true, required: true}
  candidate: {position: 2, keyword: true, required: true}
  metric: {keyword: true, required: true}
  groups: {keyword: true, default: null}
  resamples: {keyword: true, default: 2000}
  seed: {keyword: true, default: 0}
prepare_table():
  tables: {position: 0, keyword: true, required: true}
  task: {position: 1, keyword: true, required: true}
Result:
  cases: {required: true}
  verdict: {is: attribute}
  complete: {is: attribute}
  findings: {is: attribute}
  exit_code: {is: attribute}
  to_dict: {is: method}
Result.to_dict(): {}
Finding:
  check: {required: true}
  family: {required: true}
  kind: {default: invariant}
  verdict: {required: true}
  required: {default: true}
  backend: {default: null}
  subject: {default: []}
  value: {default: null}
  low: {default: null}
  high: {default: null}
  limit: {default: null}
  at_least: {default: false}
  limit_source: {default: null}
  method: {default: null}
  message: {required: true}
  details: {default: {}}
  halts: {default: false}
  contrast: {default: null}
  is_open: {is: attribute}
Estimate:
  value: {required: true}
  low: {default: null}
  high: {default: null}
  estimand: {default: ''}
  method: {default: exact}
  level: {default: 0.95}
  units: {default: 0}
  reason: {default: ''}
Verdict:
  PASS: {value: PASS}
  FAIL: {value: FAIL}
  INCONCLUSIVE: {value: INCONCLUSIVE}
  NOT_APPLICABLE: {value: NOT_APPLICABLE}
  NOT_CHECKED: {value: NOT_CHECKED}
InputError:
  ValueError: {is: base}
  Exception: {is: base}
  BaseException: {is: base}
  object: {is: base}
Result.cases[]:
  case: {required: true}
  verdict: {required: true}
  as_expected: {default: null}
  complete: {default: true}
  smoke: {default: false}
  run_id: {default: null}
  run_dir: {default: null}
  dossier: {default: null}
  rows: {required: true}
  answer: {default: ''}
  primary_metric: {default: null}
  cells: {default: []}
  extra_cells: {default: []}
  metrics: {default: []}
  findings: {default: []}
  standing: {is: attribute}
gate's result:
  cases: {required: true}
  verdict: {is: attribute}
  complete: {is: attribute}
  findings: {is: attribute}
  exit_code: {is: attribute}
  to_dict: {is: method}
  status: {is: attribute}
gate's result.to_dict(): {}
run(live=):
  endpoint: {default: null}
  models: {default: []}
  api_key_env: {default: null}
  judge_model: {default: null}
  judge_endpoint: {default: null}
  judge_api_key_env: {default: null}
  params: {default: {}}
  concurrency: {default: null}
  call_timeout: {default: null}
