checks:
  baseline_gain: {family: swap, kind: invariant, default: false}
  bound_to_commit: {family: split, kind: invariant, default: false}
  calibration: {family: swap, kind: invariant, default: false}
  confident_disagreement: {family: swap, kind: invariant, default: false}
  configuration_not_weakened: {family: split, kind: invariant, default: false}
  constant_columns: {family: data, kind: invariant, default: true}
  coverage: {family: swap, kind: invariant, default: false}
  critical_omission_rate: {family: rubric, kind: invariant, default: false}
  degenerate_target: {family: data, kind: invariant, default: true}
  disagreement: {family: swap, kind: invariant, default: false}
  duplicate_rows: {family: split, kind: invariant, default: true}
  earlier_runs: {family: split, kind: invariant, default: false}
  exact_windows: {family: truth, kind: canonical, default: false}
  features_ignore_the_future: {family: truth, kind: invariant, default: false}
  format_invariance: {family: rubric, kind: invariant, default: false}
  group_overlap: {family: split, kind: invariant, default: true}
  guard_catches_leak: {family: split, kind: invariant, default: false}
  halts_on_degenerate_input: {family: truth, kind: invariant, default: false}
  high_auc_implies_leakage_warning: {family: truth, kind: conditional, default: false}
  inference_consistency: {family: leak, kind: invariant, default: true}
  information_value: {family: rubric, kind: invariant, default: false}
  inspect_split: {family: split, kind: invariant, default: false}
  item_drop: {family: swap, kind: invariant, default: false}
  judge_agreement: {family: judge, kind: invariant, default: false}
  known_answer: {family: truth, kind: canonical, default: false}
  kpi_totals: {family: truth, kind: canonical, default: false}
  labels_match_truth: {family: truth, kind: invariant, default: false}
  latency_ratio: {family: swap, kind: invariant, default: false}
  leakage_kinds: {family: leak, kind: invariant, default: true}
  mean_score: {family: rubric, kind: invariant, default: false}
  memory_ratio: {family: swap, kind: invariant, default: false}
  missingness_leak: {family: leak, kind: invariant, default: true}
  no_duplicates: {family: truth, kind: invariant, default: false}
  no_fan_out: {family: truth, kind: invariant, default: false}
  no_side_effects: {family: truth, kind: invariant, default: false}
  noise_not_in_top_importance: {family: truth, kind: signal_recovery, default: false}
  order_invariance: {family: rubric, kind: invariant, default: false}
  output_coverage: {family: rubric, kind: invariant, default: false}
  pipeline_runs: {family: truth, kind: invariant, default: false}
  planted_feature_in_top_k_importance: {family: truth, kind: signal_recovery, default: false}
  positive_rate: {family: truth, kind: signal_recovery, default: false}
  predictions_unbiased: {family: truth, kind: signal_recovery, default: false}
  preprocessing_train_only: {family: leak, kind: invariant, default: false}
  protocol_requirements: {family: split, kind: invariant, default: false}
  quality_drop: {family: swap, kind: invariant, default: false}
  rare_classes: {family: data, kind: invariant, default: true}
  regression_tests: {family: split, kind: invariant, default: false}
  row_count_eq_n_entities: {family: truth, kind: invariant, default: false}
  rule_holds: {family: rule, kind: invariant, default: false}
  score_near_best: {family: truth, kind: signal_recovery, default: false}
  shortlist: {family: swap, kind: invariant, default: false}
  split_returned: {family: split, kind: invariant, default: false}
  suspicious_score: {family: leak, kind: invariant, default: true}
  swap_finds_no_gain: {family: truth, kind: signal_recovery, default: false}
  sweep_response: {family: truth, kind: signal_recovery, default: false}
  target_copy: {family: leak, kind: invariant, default: true}
  target_from_pair: {family: leak, kind: invariant, default: true}
  trained_on_future: {family: split, kind: invariant, default: true}
  unavailable_column: {family: leak, kind: invariant, default: true}
  undeclared_group: {family: split, kind: invariant, default: true}
  valid_evaluation: {family: swap, kind: invariant, default: false}
  valid_partition: {family: split, kind: invariant, default: true}
  valid_schema: {family: truth, kind: invariant, default: false}
  worst_slice: {family: swap, kind: invariant, default: false}
defaults:
  backends: {default: [dummy, linear, histgb, lightgbm]}
backends:
  autogluon: {}
  callable: {}
  chat: {}
  dummy: {}
  echo: {}
  histgb: {}
  lightgbm: {}
  linear: {}
  mlp: {}
  recorded: {}
  replay: {}
  saved: {}
  sklearn: {}
  tabicl: {}
  tabpfn: {}
  weak: {}
  xgboost: {}
generators:
  events: {}
  ledger: {}
  panel: {}
  table: {}
searchers:
  GA: {}
  PSO: {}
  RS: {}
  adaptive: {}
probes:
  inference_consistency: {}
  permutation_importance: {}
  rules: {}
sources:
  casebank: {}
  example: {}
  file: {}
  generate: {}
  inputs: {}
  predictions: {}
  split_function: {}
  tables: {}
metrics:
  log_loss: {}
  auc: {}
  average_precision: {}
  accuracy: {}
  f1: {}
  brier: {}
  ece: {}
  rmse: {}
  mae: {}
  r2: {}
  mean_score: {}
