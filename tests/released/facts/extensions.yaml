validation_assets.checks.base:Check:
  check: {required: true}
  when: {default: null}
  family: {is: attribute}
  kind: {is: attribute, default: invariant}
  phase: {is: attribute, default: results}
  default: {is: attribute, default: false}
  reviewable: {is: attribute, default: false}
  probes: {is: attribute, default: []}
  evaluate: {is: method, required: true}
  finding: {is: method}
  against_limit: {is: method}
validation_assets.checks.base:Check.evaluate():
  evidence: {position: 0, keyword: true, required: true}
validation_assets.checks.base:Check.finding():
  verdict: {position: 0, keyword: true, required: true}
  message: {position: 1, keyword: true, required: true}
  '**': {}
validation_assets.checks.base:Check.against_limit():
  estimate: {position: 0, keyword: true, required: true}
  limit: {position: 1, keyword: true, required: true}
  message: {position: 2, keyword: true, required: true}
  at_least: {keyword: true, default: false}
  '**': {}
validation_assets.backends.base:Backend:
  backend: {required: true}
  name: {default: ''}
  libraries: {is: attribute, default: []}
  devices: {is: attribute, default: [cpu]}
  learns: {is: attribute, default: true}
  fit: {is: method, required: true}
  identity: {is: method}
  model_identity: {is: method}
  stamps: {is: attribute}
  live: {is: attribute}
validation_assets.backends.base:Backend.fit():
  training: {position: 0, keyword: true, required: true}
validation_assets.backends.base:Backend.identity(): {}
validation_assets.backends.base:Backend.model_identity(): {}
validation_assets.data.generators.base:Generator:
  shape: {required: true}
  task: {is: method, required: true}
  plant: {is: method, required: true}
  group: {is: attribute}
  time: {is: attribute}
  varied: {is: method}
  changed: {is: method}
validation_assets.data.generators.base:Generator.task(): {}
validation_assets.data.generators.base:Generator.plant():
  seed: {position: 0, keyword: true, required: true}
validation_assets.data.generators.base:Generator.varied():
  condition: {position: 0, keyword: true, required: true}
  value: {position: 1, keyword: true, required: true}
validation_assets.data.generators.base:Generator.changed():
  settings: {position: 0, keyword: true, required: true}
validation_assets.data.generators.base:Planted:
  tables: {position: 0, required: true}
  labels: {position: 1, required: true}
  features: {position: 2, required: true}
  best: {position: 3, default: null}
  shares: {position: 4, default: {}}
  drivers: {position: 5, default: []}
  noise: {position: 6, default: []}
  near_misses: {position: 7, default: {}}
  totals: {position: 8, default: null}
  segment: {position: 9, default: null}
  notes: {position: 10, default: []}
validation_assets.data.base:Source:
  key: {is: attribute, default: ''}
  tabular: {is: attribute, default: true}
  load: {is: method, required: true}
  own_splits: {is: method}
  own_checks: {is: method}
  own_backends: {is: method}
validation_assets.data.base:Source.load(): {}
validation_assets.data.base:Source.own_splits(): {}
validation_assets.data.base:Source.own_checks(): {}
validation_assets.data.base:Source.own_backends(): {}
validation_assets.records.probe:Probe:
  probe: {required: true}
  every_cell: {is: attribute, default: false}
  recalls: {is: attribute, default: false}
  run: {is: method, required: true}
  informed: {is: method}
  identity: {is: method}
  stamps: {is: attribute}
  live: {is: attribute}
validation_assets.records.probe:Probe.run():
  subject: {position: 0, keyword: true, required: true}
validation_assets.records.probe:Probe.informed():
  runs: {position: 0, keyword: true, required: true}
  model: {position: 1, keyword: true, required: true}
validation_assets.records.probe:Probe.identity(): {}
validation_assets.loading.section:Section:
  checks: {is: method}
  probes: {is: method}
  backends_named: {is: method}
  validate_against: {is: method}
  primary_metric: {is: method}
  answer: {is: method}
validation_assets.loading.section:Section.checks(): {}
validation_assets.loading.section:Section.probes(): {}
validation_assets.loading.section:Section.backends_named(): {}
validation_assets.loading.section:Section.validate_against():
  dataset: {position: 0, keyword: true, required: true}
validation_assets.loading.section:Section.primary_metric(): {}
validation_assets.loading.section:Section.answer():
  verdict: {position: 0, keyword: true, required: true}
validation_assets.data.prepare_task:PrepareTask:
  entities: {required: true}
  key: {required: true}
  cutoff: {default: null}
  lookups: {default: []}
  events: {default: []}
  label: {default: null}
  row_key: {is: attribute}
  dated: {is: attribute}
  target: {required: true}
  kind: {default: null}
validation_assets.records.hashing:stream():
  seed: {position: 0, keyword: true, required: true}
  '*': {}
validation_assets.records.exhibit:Table:
  title: {required: true}
  caption: {default: ''}
  section: {default: results}
  shape: {default: table}
  columns: {required: true}
  rows: {required: true}
validation_assets.records.exhibit:Plot:
  title: {required: true}
  caption: {default: ''}
  section: {default: results}
  shape: {default: plot}
  x_label: {required: true}
  y_label: {required: true}
  series: {required: true}
  log_x: {default: false}
validation_assets.records.exhibit:Prose:
  title: {required: true}
  caption: {default: ''}
  section: {default: results}
  shape: {default: prose}
  text: {required: true}
validation_assets.backends.saved:as_predictor():
  model: {position: 0, keyword: true, required: true}
  schema: {position: 1, keyword: true, required: true}
  name: {keyword: true, default: null}
  version: {keyword: true, default: null}
  columns: {keyword: true, default: null}
  classes: {keyword: true, default: null}
validation_assets.backends.base:Training:
  schema: {position: 0, required: true}
  features: {position: 1, required: true}
  y: {position: 2, required: true}
  seed: {position: 3, required: true}
  threads: {position: 4, required: true}
  device: {position: 5, required: true}
  journal: {position: 6, required: true}
validation_assets.records.predictor:Predictor:
  predict: {is: method, required: true}
  settings: {is: attribute}
  device: {is: attribute}
  split_points: {is: method}
validation_assets.records.predictor:Predictor.predict():
  features: {position: 0, keyword: true, required: true}
validation_assets.records.predictor:Predictor.split_points(): {}
validation_assets.records.evidence:Evidence:
  facts: {position: 0, required: true}
  tables: {position: 1, required: true}
  cells: {position: 2, default: []}
  metrics: {position: 3, default: []}
  findings: {position: 4, default: []}
  split_by: {position: 5, default: random}
  seed: {position: 6, default: 0}
  fixed_backends: {position: 7, default: []}
  memo: {position: 8, default: {}}
  examples: {is: attribute}
  rows: {is: attribute}
  y: {is: attribute}
  lacks_labels: {is: attribute}
  groups: {is: attribute}
  partitions: {is: attribute}
  fits: {is: attribute}
  backends: {is: attribute}
  metric: {is: method}
  folds: {is: method}
validation_assets.records.evidence:Evidence.metric():
  backend: {position: 0, keyword: true, required: true}
  name: {position: 1, keyword: true, required: true}
validation_assets.records.evidence:Evidence.folds():
  backends: {position: 0, keyword: true, required: true}
validation_assets.records.evidence:Fold:
  split: {position: 0, required: true}
  seed: {position: 1, required: true}
  rows: {position: 2, required: true}
  train_size: {position: 3, required: true}
  predictions: {position: 4, required: true}
validation_assets.records.dataset:Dataset:
  facts: {position: 0, required: true}
  examples: {position: 1, required: true}
  rows: {position: 2, required: true}
  tables: {position: 3, default: {}}
  features: {is: method}
validation_assets.records.dataset:Dataset.features():
  rows: {position: 0, keyword: true, required: true}
validation_assets.records.dataset:Facts:
  target: {required: true}
  task: {required: true}
  classes: {default: []}
  features: {default: {}}
  prediction_columns: {is: attribute}
  encode: {is: method}
  group: {default: null}
  time: {default: null}
  left_out: {default: {}}
  notes: {default: []}
  stamps: {default: []}
  scope: {default: {}}
  sources: {default: {}}
  known: {default: {}}
validation_assets.records.dataset:Facts.encode():
  y: {position: 0, keyword: true, required: true}
validation_assets.records.dataset:Schema:
  target: {required: true}
  task: {required: true}
  classes: {default: []}
  features: {default: {}}
  prediction_columns: {is: attribute}
  encode: {is: method}
validation_assets.records.dataset:Schema.encode():
  y: {position: 0, keyword: true, required: true}
validation_assets.records.probe:Subject:
  backend: {position: 0, required: true}
  split: {position: 1, required: true}
  seed: {position: 2, required: true}
  dataset: {position: 3, required: true}
  train: {position: 4, required: true}
  test: {position: 5, required: true}
  load_predictor: {position: 6, required: true}
  tables: {position: 7, required: true}
  threads: {position: 8, required: true}
  journal: {position: 9, required: true}
validation_assets.records.exhibit:Series:
  name: {required: true}
  x: {required: true}
  y: {required: true}
  low: {default: []}
  high: {default: []}
  style: {default: line}
validation_assets.records.exhibit:Export:
  name: {position: 0, required: true}
  rows: {position: 1, required: true}
  caption: {position: 2, required: true}
validation_assets.records.finding:Finding:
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
validation_assets.records.finding:Contrast:
  without: {default: []}
  group: {default: null}
  pattern: {default: null}
  equal_rows: {default: false}
validation_assets.records.estimate:Estimate:
  value: {required: true}
  low: {default: null}
  high: {default: null}
  estimand: {default: ''}
  method: {default: exact}
  level: {default: 0.95}
  units: {default: 0}
  reason: {default: ''}
validation_assets.records.estimate:MetricEstimate:
  value: {required: true}
  low: {default: null}
  high: {default: null}
  estimand: {default: ''}
  method: {default: exact}
  level: {default: 0.95}
  units: {default: 0}
  reason: {default: ''}
  backend: {required: true}
  metric: {required: true}
validation_assets.records.verdict:Verdict:
  PASS: {value: PASS}
  FAIL: {value: FAIL}
  INCONCLUSIVE: {value: INCONCLUSIVE}
  NOT_APPLICABLE: {value: NOT_APPLICABLE}
  NOT_CHECKED: {value: NOT_CHECKED}
validation_assets.records.verdict:Outcome:
  OK: {value: ok}
  UNSUPPORTED: {value: unsupported}
  EXCLUDED: {value: excluded}
  ERROR: {value: error}
  OUT_OF_MEMORY: {value: out_of_memory}
  TIMEOUT: {value: timeout}
  WORKER_EXIT: {value: worker_exit}
  MISSING: {value: missing}
  HALTED: {value: halted}
validation_assets.records.cell:Cell:
  backend: {required: true}
  split: {required: true}
  seed: {required: true}
  outcome: {required: true}
  reused: {default: false}
  step: {default: fit}
  reason: {default: ''}
  fingerprint: {default: ''}
  settings: {default: {}}
  device: {default: {requested: cpu, resolved: cpu, attempted: null, effective: null, peak_allocated_bytes: null}}
  cost: {default: {fit_seconds: null, batch_seconds_per_row: null, single_row_p50_seconds: null, single_row_p95_seconds: null, peak_memory_bytes: null, baseline_memory_bytes: null, threads: 1, concurrent_jobs: 1, contended: false}}
  failed: {is: attribute}
validation_assets.records.history:EarlierRun:
  run_id: {position: 0, required: true}
  tables: {position: 1, required: true}
validation_assets.records.history:Probed:
  backend: {position: 0, required: true}
  version: {position: 1, required: true}
  fit: {position: 2, required: true}
  framework: {position: 3, default: ''}
  learns: {position: 4, default: false}
validation_assets.records.errors:InputError:
  ValueError: {is: base}
  Exception: {is: base}
  BaseException: {is: base}
  object: {is: base}
validation_assets.records.errors:UnsupportedError:
  Exception: {is: base}
  BaseException: {is: base}
  object: {is: base}
validation_assets.variants.rules.searchers.base:Searcher:
  searcher: {required: true}
  first: {is: method}
  next: {is: method, required: true}
validation_assets.variants.rules.searchers.base:Searcher.first():
  state: {position: 0, keyword: true, required: true}
  shape: {position: 1, keyword: true, required: true}
  random: {position: 2, keyword: true, required: true}
validation_assets.variants.rules.searchers.base:Searcher.next():
  state: {position: 0, keyword: true, required: true}
  units: {position: 1, keyword: true, required: true}
  scores: {position: 2, keyword: true, required: true}
  progress: {position: 3, keyword: true, required: true}
  random: {position: 4, keyword: true, required: true}
validation_assets.cli.main:main():
  arguments: {position: 0, keyword: true, default: null}
