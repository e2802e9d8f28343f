thresholds:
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
profile:
  out: {}
  device: {default: cpu, choices: [cpu, cuda, auto]}
  jobs: {default: null}
  timeout: {default: 3600}
  memory_mb: {default: null}
  retry_failed: {default: false}
  smoke: {default: false}
  release: {default: null}
  remote: {default: null}
  cluster: {default: null}
  dagster: {}
  nightly: {default: 0 2 * * *}
  webhook_env: {default: null}
profile.remote:
  url: {required: true}
  options: {}
profile.cluster:
  scheduler: {required: true}
  threads: {default: 1}
pack:
  name: {default: null}
  description: {default: ''}
  defaults: {}
gate:
  name: {default: null}
  description: {default: ''}
  data: {required: true}
  gate: {default: {regression_tests: [], required: [inspect_split, verify_split_overlap, find_invariant_tests, regression_tests], unseen: true, preprocess_function: null, base_ref: null, protocol: null, manifests: [], invariants: {}, python: null, timeout: 600.0}}
  signatures: {default: [Reviewer]}
gate.data:
  split_function: {required: true}
  metadata: {required: true}
  id: {default: row_id}
  group: {default: null}
  time: {default: null}
  seeds: {default: [0, 1, 2, 3, 4]}
  read: {default: {separator: null, encoding: null, decimal: null, thousands: null, skip_rows: 0, units_rows: 0, skip_footer: 0, columns: [], sheet: null, date_format: null, missing: []}}
gate.data.group:
  column: {required: true}
  pattern: {default: null}
gate.data.read:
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
gate.gate:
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
scenario:
  entity: {default: row}
  row: {required: true}
  features: {required: true}
  known_at_decision: {required: true}
  mechanism: {required: true}
  outcome: {required: true}
  assumptions: {default: []}
  name: {default: scenario}
  description: {default: ''}
  rows: {required: true}
  predictors: {required: true}
  seed: {default: 0}
  drafted_by: {default: the user}
scenario.features.*:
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
scenario.outcome:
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
scenario.outcome.effects[]:
  linear: {default: null}
  quadratic: {default: null}
  threshold: {default: null}
  interaction: {default: null}
  category: {default: null}
  weight: {default: 1}
  above: {default: null}
  weights: {}
  favours: {default: null}
disclosure:
  run: {required: true}
  release: {default: null}
  what_happened: {required: true}
  root_cause: {required: true}
  resolved_in: {default: null}
documents/manifest:
  id: {required: true}
  version: {default: ''}
  intended_use: {default: ''}
  device_status_rationale: {default: ''}
  population: {default: ''}
  languages: {default: []}
  description: {default: ''}
  synthetic: {default: false}
  out_of_scope: {default: []}
  signatures: {default: [Prepared by, Reviewed by, Approved by]}
documents/casebank/schema:
  elements: {required: true}
documents/casebank/schema.elements[]:
  name: {required: true}
  critical: {default: false}
  type: {default: ''}
  modality: {default: text}
  language: {default: ''}
  source_system: {default: ''}
  required: {default: false}
  pii: {default: false}
documents/case:
  case_id: {required: true}
  elements: {required: true}
  ground_truth: {}
  translations: {}
  mocks: {}
  references: {}
documents/case.ground_truth.*:
  evidence: {default: []}
  required_tools: {default: []}
  expected: {default: null}
documents/case.mocks.*.*:
  result: {default: null}
  error: {default: null}
documents/mocks:
  tools: {required: true}
documents/mocks.tools.*.*:
  result: {default: null}
  error: {default: null}
documents/rubric:
  items: {required: true}
documents/rubric.items[]:
  id: {required: true}
  statement: {required: true}
  grading_instructions: {default: ''}
  type: {default: binary, choices: [binary, graded]}
  critical: {default: false}
  evidence_required: {default: false}
  max_score: {default: 1}
  target: {default: output, choices: [output, trace]}
documents/adjudication:
  case_id: {default: ''}
  adjudicated_by: {default: []}
  adjudicated_at: {default: ''}
  values: {default: null}
documents/suts:
  suts: {required: true}
documents/suts.suts[]:
  id: {required: true}
  kind: {default: llm_call, choices: [llm_call, agent, external_api, chain]}
  tools: {default: []}
  binding: {required: true}
  max_turns: {default: null}
documents/suts.suts[].binding: &same1
  model_id: {default: ''}
  model_version: {default: ''}
  endpoint: {default: ''}
  params: {}
  system_prompt: {default: ''}
  api_key_env: {default: null}
  callable: {default: null}
  entra_id: {default: null}
  concurrency: {default: null}
  timeout: {default: null}
  retries: {default: null}
documents/judge:
  id: {default: judge}
  version: {default: ''}
  kind: {required: true, choices: [fake, openai_compat]}
  binding: {default: {model_id: '', model_version: '', endpoint: '', params: {}, system_prompt: '', api_key_env: null, callable: null, entra_id: null, concurrency: null, timeout: null, retries: null}}
  grading: {default: {include_document: true, include_reference: false, evaluation_steps: {}}}
  calibration_fraction: {default: 0.1}
  alternates: {default: []}
documents/judge.binding: *same1
documents/judge.grading:
  include_document: {default: true}
  include_reference: {default: false}
  evaluation_steps: {}
documents/judge.alternates[]:
  id: {default: judge}
  version: {default: ''}
  kind: {required: true, choices: [fake, openai_compat]}
  binding: {default: {model_id: '', model_version: '', endpoint: '', params: {}, system_prompt: '', api_key_env: null, callable: null, entra_id: null, concurrency: null, timeout: null, retries: null}}
  grading: {default: {include_document: true, include_reference: false, evaluation_steps: {}}}
  calibration_fraction: {default: 0.1}
documents/judge.alternates[].binding: *same1
documents/judge.alternates[].grading:
  include_document: {default: true}
  include_reference: {default: false}
  evaluation_steps: {}
documents/battery:
  batteries: {required: true}
documents/battery.batteries[]:
  id: {required: true}
  version: {default: ''}
  suts: {required: true}
  cases: {default: [all]}
  axes: {default: [all]}
  perturbations: {default: [all]}
  n_samples: {default: 1}
  judge: {default: null}
  swap: {default: null}
  expect: {default: []}
documents/battery.batteries[].expect[]:
  check: {required: true}
  verdict: {required: true}
  subject: {default: null}
documents/perturbations:
  axes: {default: {ablation: [], language: [], format: [], tool_availability: [], tool_response: [], order: []}}
documents/perturbations.axes:
  ablation: {default: []}
  language: {default: []}
  format: {default: []}
  tool_availability: {default: []}
  tool_response: {default: []}
  order: {default: []}
documents/perturbations.axes.ablation[]:
  drop: {default: []}
  powerset: {default: false}
  budget: {default: 1}
  elements: {default: []}
documents/perturbations.axes.language[]:
  lang: {required: true}
documents/perturbations.axes.format[]:
  style: {default: structured, choices: [structured, raw_dump, tabular]}
documents/perturbations.axes.tool_availability[]:
  remove: {default: []}
documents/perturbations.axes.tool_response[]:
  tool: {default: ''}
  mode: {default: normal, choices: [normal, error, empty]}
documents/perturbations.axes.order[]:
  order: {required: true, choices: [original, reversed, shuffled]}
  seed: {default: 0}
documents/acceptance:
  thresholds: {default: {mean_score_min: null, critical_omission_rate_max: null, judge_agreement_kappa_min: null, information_value_min: null, order_tolerance: null, format_tolerance: null, unscored_rate_max: null}}
  expect: {default: []}
documents/acceptance.thresholds:
  mean_score_min: {default: null}
  critical_omission_rate_max: {default: null}
  judge_agreement_kappa_min: {default: null}
  information_value_min: {default: null}
  order_tolerance: {default: null}
  format_tolerance: {default: null}
  unscored_rate_max: {default: null}
documents/acceptance.expect[]:
  check: {required: true}
  verdict: {required: true}
  subject: {default: null}
