case:
  name: {}
  description: {default: ''}
  out_of_scope: {default: []}
  data: {}
  split: {}
  seeds: {default: [0]}
  backends: {default: [dummy, linear, histgb, lightgbm]}
  checks: {default: []}
  grading: {default: null}
  swap: {default: null}
  rules: {default: null}
  gate: {default: null}
  default_checks: {default: true}
  unavailable: {default: []}
  watch: {default: null}
  reviewed: {default: []}
  expect: {default: []}
  resampling_seed: {default: 0}
  precision: {default: 3}
  signatures: {default: []}
case.data(casebank):
  casebank: {required: true}
  elements: {required: true}
  distortions: {default: [{levels: {}, drop: [], order: original, order_seed: 0, lang: null, style: structured, remove: [], broken: {}}]}
  samples: {default: 1}
  scope: {}
  notes: {default: []}
  synthetic: {default: false}
  read_from: {}
case.data(casebank).casebank[]:
  case_id: {required: true}
  elements: {required: true}
  ground_truth: {}
  translations: {}
  mocks: {}
case.data(casebank).casebank[].ground_truth.*:
  evidence: {default: []}
  required_tools: {default: []}
  expected: {default: null}
case.data(casebank).casebank[].mocks.*.*:
  result: {default: null}
  error: {default: null}
case.data(casebank).elements[]:
  name: {required: true}
  critical: {default: false}
case.data(casebank).distortions[]:
  levels: {}
  drop: {default: []}
  order: {default: original, choices: [original, reversed, shuffled]}
  order_seed: {default: 0}
  lang: {default: null}
  style: {default: structured, choices: [structured, raw_dump, tabular]}
  remove: {default: []}
  broken: {}
case.data(example):
  target: {default: target}
  task: {default: null, choices: [binary, multiclass, classification, regression]}
  positive: {default: null}
  id: {default: null}
  group: {default: null}
  time: {default: null}
  drop: {default: []}
  categorical: {default: []}
  keep: {default: []}
  drop_missing_labels: {default: false}
  example: {required: true, choices: [breast_cancer, diabetes, iris, wine]}
case.data(example).group:
  column: {required: true}
  pattern: {default: null}
case.data(file):
  target: {required: true}
  task: {default: null, choices: [binary, multiclass, classification, regression]}
  positive: {default: null}
  id: {default: null}
  group: {default: null}
  time: {default: null}
  drop: {default: []}
  categorical: {default: []}
  keep: {default: []}
  drop_missing_labels: {default: false}
  file: {required: true}
  test_file: {default: null}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
  described_by: {default: []}
  synthetic: {default: false}
case.data(file).group:
  column: {required: true}
  pattern: {default: null}
case.data(file).read: &same4
  separator: {default: null}
  encoding: {default: null}
  decimal: {default: null}
  thousands: {default: null}
  skip_rows: {default: 0}
  units_rows: {default: 0}
  skip_footer: {default: 0}
  columns: {default: []}
  sheet: {default: null}
  date_format: {default: null}
  missing: {default: []}
case.data(generate):
  generate: {required: true, choices: [events, ledger, panel, table]}
  seed: {default: 0}
  prepare: {default: 'validation_assets:prepare_table'}
  sweep: {default: null}
case.data(generate).generate(events):
  shape: {default: events}
  entity: {default: entity}
  rows: {default: 2000}
  features: {}
  irrelevant: {default: 0}
  missing: {default: 0}
  outcome: {default: {name: target, task: binary, effects: [], noise: 1.0, rate: 0.3, classes: [], mean: 0.0, scale: 1.0, decimals: 4, unit: ''}}
  leak: {default: null}
  events: {required: true}
  lookups: {}
  label_from: {required: true}
  horizon: {default: 30}
case.data(generate).generate(events).features.*: &same1
  description: {default: ''}
  unit: {default: ''}
  distribution: {default: normal, choices: [normal, lognormal, uniform]}
  mean: {default: null}
  sd: {default: null}
  range: {default: null}
  decimals: {default: 4}
  categories: {default: []}
  missing: {default: 0}
  correlated: {}
case.data(generate).generate(events).outcome: &same2
  name: {default: target}
  task: {default: binary, choices: [binary, multiclass, regression]}
  effects: {default: []}
  noise: {default: 1}
  rate: {default: 0.3}
  classes: {default: []}
  mean: {default: 0}
  scale: {default: 1}
  decimals: {default: 4}
  unit: {default: ''}
case.data(generate).generate(events).outcome.effects[]: &same3
  linear: {default: null}
  quadratic: {default: null}
  threshold: {default: null}
  interaction: {default: null}
  category: {default: null}
  weight: {default: 1}
  above: {default: null}
  weights: {}
  favours: {default: null}
case.data(generate).generate(events).leak:
  name: {required: true}
  noise: {default: 0.2}
case.data(generate).generate(events).events.*:
  per_month: {default: 2}
  amount: {default: null}
  windows: {default: [30, 90]}
  after_cutoff: {default: 1}
case.data(generate).generate(events).events.*.amount: *same1
case.data(generate).generate(events).lookups.*:
  rows: {default: 200}
  features: {required: true}
case.data(generate).generate(events).lookups.*.features.*: *same1
case.data(generate).generate(ledger):
  shape: {default: ledger}
  rows: {default: 400}
  days: {default: 30}
  totals: {required: true}
case.data(generate).generate(panel):
  shape: {default: panel}
  entity: {default: entity}
  rows: {default: 2000}
  features: {}
  irrelevant: {default: 0}
  missing: {default: 0}
  outcome: {default: {name: target, task: binary, effects: [], noise: 1.0, rate: 0.3, classes: [], mean: 0.0, scale: 1.0, decimals: 4, unit: ''}}
  leak: {default: null}
  snapshots: {default: 4}
  persistence: {default: 0.7}
  outcome_persistence: {default: 0}
  forward: {default: false}
case.data(generate).generate(panel).features.*: *same1
case.data(generate).generate(panel).outcome: *same2
case.data(generate).generate(panel).outcome.effects[]: *same3
case.data(generate).generate(panel).leak:
  name: {required: true}
  noise: {default: 0.2}
case.data(generate).generate(table):
  shape: {default: table}
  entity: {default: entity}
  rows: {default: 2000}
  features: {}
  irrelevant: {default: 0}
  missing: {default: 0}
  outcome: {default: {name: target, task: binary, effects: [], noise: 1.0, rate: 0.3, classes: [], mean: 0.0, scale: 1.0, decimals: 4, unit: ''}}
  leak: {default: null}
case.data(generate).generate(table).features.*: *same1
case.data(generate).generate(table).outcome: *same2
case.data(generate).generate(table).outcome.effects[]: *same3
case.data(generate).generate(table).leak:
  name: {required: true}
  noise: {default: 0.2}
case.data(generate).sweep:
  vary: {required: true, choices: [rows, noise, missing, irrelevant]}
  values: {required: true}
  seeds: {default: 3}
  test_size: {default: 0.5}
case.data(inputs):
  target: {required: true}
  task: {default: null, choices: [binary, multiclass, classification, regression]}
  positive: {default: null}
  id: {default: null}
  group: {default: null}
  time: {default: null}
  drop: {default: []}
  categorical: {default: []}
  keep: {default: []}
  drop_missing_labels: {default: false}
  inputs: {required: true}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
  classes: {default: []}
  derived: {}
case.data(inputs).group:
  column: {required: true}
  pattern: {default: null}
case.data(inputs).read: *same4
case.data(inputs).derived.*: &same6
  description: {default: ''}
  type: {required: true, choices: [INT, FLOAT, CAT]}
  range: {default: null}
  values: {default: []}
  formula: {default: null}
  variation_limits: {default: [1.0e-09, 1]}
  insignificant_variation: {default: 0}
case.data(predictions):
  predictions: {required: true}
  task: {default: null, choices: [classification, regression]}
  positive: {default: null}
  categorical: {default: []}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
case.data(predictions).predictions:
  incumbent: {required: true}
  candidate: {required: true}
case.data(predictions).read: *same4
case.data(split_function):
  split_function: {required: true}
  metadata: {required: true}
  id: {default: row_id}
  group: {default: null}
  time: {default: null}
  seeds: {default: [0, 1, 2, 3, 4]}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
case.data(split_function).group:
  column: {required: true}
  pattern: {default: null}
case.data(split_function).read: *same4
case.data(tables):
  target: {required: true}
  task: {default: null, choices: [binary, multiclass, classification, regression]}
  positive: {default: null}
  id: {default: null}
  group: {default: null}
  time: {default: null}
  drop: {default: []}
  categorical: {default: []}
  keep: {default: []}
  drop_missing_labels: {default: false}
  tables: {required: true}
  join: {required: true}
  cutoffs: {default: []}
  prepare: {default: 'validation_assets:prepare_table'}
case.data(tables).group:
  column: {required: true}
  pattern: {default: null}
case.data(tables).tables.*:
  file: {required: true}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
case.data(tables).tables.*.read: *same4
case.data(tables).join:
  entities: {required: true}
  key: {required: true}
  cutoff: {default: null}
  lookups: {default: []}
  events: {default: []}
  label: {default: null}
case.data(tables).join.lookups[]:
  table: {required: true}
  key: {required: true}
case.data(tables).join.events[]:
  table: {required: true}
  time: {required: true}
  key: {default: null}
  windows: {default: [30, 90]}
  columns: {default: null}
  lookups: {default: []}
case.data(tables).join.events[].lookups[]:
  table: {required: true}
  key: {required: true}
case.data(tables).join.label:
  table: {required: true}
  time: {required: true}
  key: {default: null}
  days: {required: true}
  aggregate: {default: any, choices: [any, none, count, sum]}
  column: {default: null}
case.split:
  by: {default: null, choices: [random, group, time, none, given]}
  cv: {default: null}
  test_size: {default: null}
  purge_gap: {default: 0}
  seed: {default: 0}
case.backends[](autogluon):
  backend: {default: autogluon}
  name: {default: ''}
  params: {}
  models: {default: {GBM: {}, RF: {}, XT: {}}}
case.backends[](callable):
  backend: {default: callable}
  name: {default: ''}
  function: {required: true}
  concurrency: {default: 1}
case.backends[](chat):
  backend: {default: chat}
  name: {default: ''}
  endpoint: {required: true}
  system_prompt: {default: ''}
  tools: {default: null}
  max_turns: {default: 8}
case.backends[](chat).endpoint: &same8
  url: {required: true}
  model: {required: true}
  version: {default: ''}
  params: {}
  api_key_env: {default: null}
  entra_id: {default: false}
  concurrency: {default: 8}
  timeout: {default: 120}
  retries: {default: 4}
case.backends[](chat).tools[]:
  name: {required: true}
  description: {default: ''}
  parameters: {}
case.backends[](dummy):
  backend: {default: dummy}
  name: {default: ''}
case.backends[](echo):
  backend: {default: echo}
  name: {default: ''}
  suppress: {default: []}
  tools_to_call: {default: null}
case.backends[](histgb):
  backend: {default: histgb}
  name: {default: ''}
  params: {}
case.backends[](lightgbm):
  backend: {default: lightgbm}
  name: {default: ''}
  params: {}
case.backends[](linear):
  backend: {default: linear}
  name: {default: ''}
  params: {}
case.backends[](mlp):
  backend: {default: mlp}
  name: {default: ''}
  params: {default: {hidden: [128, 64], dropout: 0.1, learning_rate: 0.002, weight_decay: 0.01, batch_size: 256, epochs: 100, patience: 10}}
case.backends[](mlp).params:
  hidden: {default: [128, 64]}
  dropout: {default: 0.1}
  learning_rate: {default: 0.002}
  weight_decay: {default: 0.01}
  batch_size: {default: 256}
  epochs: {default: 100}
  patience: {default: 10}
case.backends[](recorded):
  backend: {default: recorded}
  name: {default: ''}
  outputs: {required: true}
case.backends[](replay):
  backend: {default: replay}
  name: {default: ''}
  outputs: {required: true}
  run_id: {default: ''}
  original: {}
  original_stamps: {default: []}
case.backends[](saved):
  backend: {default: saved}
  name: {default: ''}
  model: {required: true}
  version: {default: null}
  columns: {default: null}
  classes: {default: null}
case.backends[](sklearn):
  backend: {default: sklearn}
  name: {default: ''}
  params: {}
  estimator: {required: true}
  encoding: {default: dense, choices: [dense, ordinal, none]}
case.backends[](tabicl):
  backend: {default: tabicl}
  name: {default: ''}
  params: {}
  weights: {default: null}
  max_rows: {default: 100000}
  max_features: {default: 2000}
case.backends[](tabpfn):
  backend: {default: tabpfn}
  name: {default: ''}
  params: {}
  weights: {default: null}
case.backends[](weak):
  backend: {default: weak}
  name: {default: ''}
case.backends[](xgboost):
  backend: {default: xgboost}
  name: {default: ''}
  params: {}
case.checks[](baseline_gain):
  check: {default: baseline_gain}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  metric: {default: null}
  baseline: {default: null}
case.checks[](baseline_gain).when: &same5
  task: {default: null, choices: [binary, multiclass, regression, generation]}
  metric: {default: null}
  backend: {default: null}
  above: {default: null}
  below: {default: null}
  check: {default: null}
  verdict: {default: null, choices: [PASS, FAIL, INCONCLUSIVE, NOT_APPLICABLE, NOT_CHECKED]}
case.checks[](bound_to_commit):
  check: {default: bound_to_commit}
  when: {default: null}
case.checks[](bound_to_commit).when: *same5
case.checks[](calibration):
  check: {default: calibration}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
case.checks[](calibration).when: *same5
case.checks[](confident_disagreement):
  check: {default: confident_disagreement}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
  confident_prob: {default: 0.9}
case.checks[](confident_disagreement).when: *same5
case.checks[](configuration_not_weakened):
  check: {default: configuration_not_weakened}
  when: {default: null}
case.checks[](configuration_not_weakened).when: *same5
case.checks[](constant_columns):
  check: {default: constant_columns}
  when: {default: null}
case.checks[](constant_columns).when: *same5
case.checks[](coverage):
  check: {default: coverage}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
case.checks[](coverage).when: *same5
case.checks[](critical_omission_rate):
  check: {default: critical_omission_rate}
  when: {default: null}
  at_most: {default: null}
case.checks[](critical_omission_rate).when: *same5
case.checks[](degenerate_target):
  check: {default: degenerate_target}
  when: {default: null}
case.checks[](degenerate_target).when: *same5
case.checks[](disagreement):
  check: {default: disagreement}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
  regression_gap_std: {default: 0.25}
  near_margin: {default: 0.2}
  confident_prob: {default: 0.9}
case.checks[](disagreement).when: *same5
case.checks[](duplicate_rows):
  check: {default: duplicate_rows}
  when: {default: null}
  limit: {default: 0.01}
case.checks[](duplicate_rows).when: *same5
case.checks[](earlier_runs):
  check: {default: earlier_runs}
  when: {default: null}
case.checks[](earlier_runs).when: *same5
case.checks[](exact_windows):
  check: {default: exact_windows}
  when: {default: null}
case.checks[](exact_windows).when: *same5
case.checks[](features_ignore_the_future):
  check: {default: features_ignore_the_future}
  when: {default: null}
case.checks[](features_ignore_the_future).when: *same5
case.checks[](format_invariance):
  check: {default: format_invariance}
  when: {default: null}
  tolerance: {default: null}
case.checks[](format_invariance).when: *same5
case.checks[](group_overlap):
  check: {default: group_overlap}
  when: {default: null}
  unseen: {default: false}
case.checks[](group_overlap).when: *same5
case.checks[](guard_catches_leak):
  check: {default: guard_catches_leak}
  when: {default: null}
  required: {default: true}
  unseen: {default: true}
case.checks[](guard_catches_leak).when: *same5
case.checks[](halts_on_degenerate_input):
  check: {default: halts_on_degenerate_input}
  when: {default: null}
case.checks[](halts_on_degenerate_input).when: *same5
case.checks[](high_auc_implies_leakage_warning):
  check: {default: high_auc_implies_leakage_warning}
  when: {}
case.checks[](high_auc_implies_leakage_warning).when: *same5
case.checks[](inference_consistency):
  check: {default: inference_consistency}
  when: {default: null}
  tolerance: {default: 0.0001}
case.checks[](inference_consistency).when: *same5
case.checks[](information_value):
  check: {default: information_value}
  when: {default: null}
  at_least: {default: null}
case.checks[](information_value).when: *same5
case.checks[](inspect_split):
  check: {default: inspect_split}
  when: {default: null}
  required: {default: true}
case.checks[](inspect_split).when: *same5
case.checks[](item_drop):
  check: {default: item_drop}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
case.checks[](item_drop).when: *same5
case.checks[](judge_agreement):
  check: {default: judge_agreement}
  when: {default: null}
  at_least: {default: null}
  judge: {default: ''}
case.checks[](judge_agreement).when: *same5
case.checks[](known_answer):
  check: {default: known_answer}
  when: {default: null}
  of: {required: true}
  equals: {required: true}
  tolerance: {default: 0}
  column: {default: null}
  where: {}
  backend: {default: null}
case.checks[](known_answer).when: *same5
case.checks[](kpi_totals):
  check: {default: kpi_totals}
  when: {default: null}
  tolerance: {default: 1.0e-06}
case.checks[](kpi_totals).when: *same5
case.checks[](labels_match_truth):
  check: {default: labels_match_truth}
  when: {default: null}
case.checks[](labels_match_truth).when: *same5
case.checks[](latency_ratio):
  check: {default: latency_ratio}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
case.checks[](latency_ratio).when: *same5
case.checks[](leakage_kinds):
  check: {default: leakage_kinds}
  when: {default: null}
case.checks[](leakage_kinds).when: *same5
case.checks[](mean_score):
  check: {default: mean_score}
  when: {default: null}
  at_least: {default: null}
  needed: {default: false}
  unread: {}
  rubric: {default: []}
case.checks[](mean_score).when: *same5
case.checks[](mean_score).rubric[]: &same7
  id: {required: true}
  statement: {required: true}
  grading_instructions: {default: ''}
  type: {default: binary, choices: [binary, graded]}
  critical: {default: false}
  evidence_required: {default: false}
  max_score: {default: 1}
  target: {default: output, choices: [output, trace]}
case.checks[](memory_ratio):
  check: {default: memory_ratio}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  limit: {default: null}
case.checks[](memory_ratio).when: *same5
case.checks[](missingness_leak):
  check: {default: missingness_leak}
  when: {default: null}
  ratio: {default: 15}
case.checks[](missingness_leak).when: *same5
case.checks[](no_duplicates):
  check: {default: no_duplicates}
  when: {default: null}
case.checks[](no_duplicates).when: *same5
case.checks[](no_fan_out):
  check: {default: no_fan_out}
  when: {default: null}
case.checks[](no_fan_out).when: *same5
case.checks[](no_side_effects):
  check: {default: no_side_effects}
  when: {default: null}
case.checks[](no_side_effects).when: *same5
case.checks[](noise_not_in_top_importance):
  check: {default: noise_not_in_top_importance}
  when: {default: null}
  backends: {default: []}
  k: {default: null}
case.checks[](noise_not_in_top_importance).when: *same5
case.checks[](order_invariance):
  check: {default: order_invariance}
  when: {default: null}
  tolerance: {default: null}
case.checks[](order_invariance).when: *same5
case.checks[](output_coverage):
  check: {default: output_coverage}
  when: {default: null}
  at_most: {default: null}
case.checks[](output_coverage).when: *same5
case.checks[](pipeline_runs):
  check: {default: pipeline_runs}
  when: {default: null}
case.checks[](pipeline_runs).when: *same5
case.checks[](planted_feature_in_top_k_importance):
  check: {default: planted_feature_in_top_k_importance}
  when: {default: null}
  backends: {default: []}
  features: {default: []}
  k: {default: null}
case.checks[](planted_feature_in_top_k_importance).when: *same5
case.checks[](positive_rate):
  check: {default: positive_rate}
  when: {default: null}
  tolerance: {default: 0.02}
case.checks[](positive_rate).when: *same5
case.checks[](predictions_unbiased):
  check: {default: predictions_unbiased}
  when: {default: null}
  backends: {default: []}
  tolerance: {default: 0.02}
case.checks[](predictions_unbiased).when: *same5
case.checks[](preprocessing_train_only):
  check: {default: preprocessing_train_only}
  when: {default: null}
  function: {default: null}
case.checks[](preprocessing_train_only).when: *same5
case.checks[](protocol_requirements):
  check: {default: protocol_requirements}
  when: {default: null}
case.checks[](protocol_requirements).when: *same5
case.checks[](quality_drop):
  check: {default: quality_drop}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  metric: {default: null}
  limit: {default: null}
case.checks[](quality_drop).when: *same5
case.checks[](rare_classes):
  check: {default: rare_classes}
  when: {default: null}
  min_rows: {default: 5}
case.checks[](rare_classes).when: *same5
case.checks[](regression_tests):
  check: {default: regression_tests}
  when: {default: null}
  required: {default: true}
case.checks[](regression_tests).when: *same5
case.checks[](row_count_eq_n_entities):
  check: {default: row_count_eq_n_entities}
  when: {default: null}
case.checks[](row_count_eq_n_entities).when: *same5
case.checks[](rule_holds):
  check: {default: rule_holds}
  when: {default: null}
  domain: {default: null}
  allow: {}
  backends: {default: []}
case.checks[](rule_holds).when: *same5
case.checks[](rule_holds).domain: &same9
  description: {default: ''}
  variables: {required: true}
  constraints: {}
  rules: {required: true}
case.checks[](rule_holds).domain.variables.*: *same6
case.checks[](rule_holds).domain.constraints.*:
  description: {default: ''}
  formula: {required: true}
case.checks[](rule_holds).domain.rules.*: &same10
  description: {default: ''}
  premises: {required: true}
  conclusion: {required: true}
  label: {default: null}
case.checks[](score_near_best):
  check: {default: score_near_best}
  when: {default: null}
  backends: {default: []}
  metric: {default: null}
  below: {default: 0.08}
  above: {default: 0.02}
case.checks[](score_near_best).when: *same5
case.checks[](shortlist):
  check: {default: shortlist}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  metric: {default: null}
  limit: {default: null}
case.checks[](shortlist).when: *same5
case.checks[](split_returned):
  check: {default: split_returned}
  when: {default: null}
case.checks[](split_returned).when: *same5
case.checks[](suspicious_score):
  check: {default: suspicious_score}
  when: {default: null}
  limit: {default: 0.99}
case.checks[](suspicious_score).when: *same5
case.checks[](swap_finds_no_gain):
  check: {default: swap_finds_no_gain}
  when: {default: null}
  backends: {default: []}
  incumbent: {required: true}
  metric: {default: null}
  tolerance: {default: 0.01}
case.checks[](swap_finds_no_gain).when: *same5
case.checks[](sweep_response):
  check: {default: sweep_response}
  when: {default: null}
  backends: {default: []}
  metric: {default: null}
  tolerance: {default: 0.03}
case.checks[](sweep_response).when: *same5
case.checks[](target_copy):
  check: {default: target_copy}
  when: {default: null}
  auc: {default: 0.99}
  accuracy: {default: 0.95}
  r2: {default: 0.98}
case.checks[](target_copy).when: *same5
case.checks[](target_from_pair):
  check: {default: target_from_pair}
  when: {default: null}
  errors_removed: {default: 0.96}
  r2: {default: 0.99}
case.checks[](target_from_pair).when: *same5
case.checks[](trained_on_future):
  check: {default: trained_on_future}
  when: {default: null}
case.checks[](trained_on_future).when: *same5
case.checks[](unavailable_column):
  check: {default: unavailable_column}
  when: {default: null}
  columns: {default: []}
case.checks[](unavailable_column).when: *same5
case.checks[](undeclared_group):
  check: {default: undeclared_group}
  when: {default: null}
case.checks[](undeclared_group).when: *same5
case.checks[](valid_evaluation):
  check: {default: valid_evaluation}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
case.checks[](valid_evaluation).when: *same5
case.checks[](valid_partition):
  check: {default: valid_partition}
  when: {default: null}
case.checks[](valid_partition).when: *same5
case.checks[](valid_schema):
  check: {default: valid_schema}
  when: {default: null}
case.checks[](valid_schema).when: *same5
case.checks[](worst_slice):
  check: {default: worst_slice}
  when: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  metric: {default: null}
  limit: {default: null}
  slices: {default: []}
  min_slice_n: {default: 30}
  overall_limit: {default: null}
case.checks[](worst_slice).when: *same5
case.grading:
  rubric: {required: true}
  judge: {default: {id: judge, version: '', endpoint: null, briefing: {evaluation_steps: {}, include_document: true, include_reference: false}, calibration_fraction: 0.1}}
  thresholds: {default: {mean_score_min: null, critical_omission_rate_max: null, judge_agreement_kappa_min: null, information_value_min: null, order_tolerance: null, format_tolerance: null, unscored_rate_max: null}}
  unread_thresholds: {default: []}
case.grading.rubric[]: *same7
case.grading.judge:
  id: {default: judge}
  version: {default: ''}
  endpoint: {default: null}
  briefing: {default: {include_document: true, include_reference: false, evaluation_steps: {}}}
  calibration_fraction: {default: 0.1}
case.grading.judge.endpoint: *same8
case.grading.judge.briefing:
  include_document: {default: true}
  include_reference: {default: false}
  evaluation_steps: {}
case.grading.thresholds:
  mean_score_min: {default: null}
  critical_omission_rate_max: {default: null}
  judge_agreement_kappa_min: {default: null}
  information_value_min: {default: null}
  order_tolerance: {default: null}
  format_tolerance: {default: null}
  unscored_rate_max: {default: null}
case.swap:
  primary: {default: null}
  max_quality_drop: {default: null}
  max_disagreement: {default: null}
  max_confident_disagreement: {default: null}
  max_slice_drop: {default: null}
  max_item_drop: {default: null}
  max_ece_increase: {default: null}
  max_latency_ratio: {default: null}
  max_memory_ratio: {default: null}
  slices: {default: []}
  min_slice_n: {default: null}
  regression_gap_std: {default: null}
  confident_prob: {default: null}
  near_margin: {default: null}
  incumbent: {required: true}
  candidate: {required: true}
  baseline: {default: null}
  thresholds: {default: null}
case.swap.thresholds: &same11
  primary: {default: null}
  max_quality_drop: {default: null}
  max_disagreement: {default: null}
  max_confident_disagreement: {default: null}
  max_slice_drop: {default: null}
  max_item_drop: {default: null}
  max_ece_increase: {default: null}
  max_latency_ratio: {default: null}
  max_memory_ratio: {default: null}
  slices: {default: []}
  min_slice_n: {default: null}
  regression_gap_std: {default: null}
  confident_prob: {default: null}
  near_margin: {default: null}
case.rules:
  searcher: {default: adaptive, choices: [GA, PSO, RS, adaptive]}
  pop_size: {default: 50}
  max_iters: {default: 20}
  seed_size: {default: null}
  seed_ratio: {default: null}
  seed: {default: 0}
  share: {default: true}
  proof_cells: {default: null}
  skip_mispredicted: {default: false}
  replay: {default: true}
  domain: {required: true}
  allow: {default: null}
  backends: {default: []}
case.rules.searcher(GA):
  searcher: {default: GA}
  mutation_prob: {default: 0.3}
  elite_ratio: {default: 0.05}
  crossover_prob: {default: 0.7}
  parents_ratio: {default: 0.3}
  crossover_op: {default: uniform, choices: [uniform, one_point, two_point]}
case.rules.searcher(PSO):
  searcher: {default: PSO}
  c_1: {default: 2.0}
  c_2: {default: 2.0}
  w_max: {default: 0.9}
  w_min: {default: 0.4}
case.rules.searcher(RS):
  searcher: {default: RS}
case.rules.searcher(adaptive):
  searcher: {default: adaptive}
case.rules.domain: *same9
case.rules.domain.variables.*: *same6
case.rules.domain.constraints.*:
  description: {default: ''}
  formula: {required: true}
case.rules.domain.rules.*: *same10
case.gate:
  regression_tests: {default: []}
  required: {default: [inspect_split, verify_split_overlap, find_invariant_tests, regression_tests]}
  unseen: {default: true}
  preprocess_function: {default: null}
  base_ref: {default: null}
  protocol: {default: null}
  manifests: {default: []}
  invariants: {}
  python: {default: null}
  timeout: {default: 600}
case.watch:
  folder: {default: null}
  settle_seconds: {default: 10}
  registry: {default: null}
  tracking_uri: {default: null}
  incumbent: {default: null}
  thresholds: {default: null}
  columns: {default: null}
  classes: {default: null}
case.watch.thresholds: *same11
case.reviewed[]:
  columns: {default: []}
  check: {default: null}
  reason: {required: true}
case.expect[]:
  check: {required: true}
  verdict: {required: true}
  subject: {default: null}
