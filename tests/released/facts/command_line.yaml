assay:
  --version: {default: false, switch: true}
assay demo:
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --device: {default: null, switch: false}
  --jobs: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --retry-failed: {default: null, switch: true}
assay audit:
  argument 1: {required: true}
  --target: {default: null, switch: false}
  --task: {default: null, switch: false}
  --positive: {default: null, switch: false}
  --id: {default: null, switch: false}
  --group: {default: null, switch: false}
  --group-pattern: {default: null, switch: false}
  --time: {default: null, switch: false}
  --drop: {default: null, switch: false}
  --keep: {default: null, switch: false}
  --categorical: {default: null, switch: false}
  --drop-missing-labels: {default: null, switch: true}
  --test: {default: null, switch: false}
  --split: {default: null, switch: false}
  --cv: {default: null, switch: false}
  --purge-gap: {default: null, switch: false}
  --seeds: {default: null, switch: false}
  --backends: {default: null, switch: false}
  --name: {default: null, switch: false}
  --save-case: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --incumbent: {default: null, switch: false}
  --candidate: {default: null, switch: false}
  --thresholds: {default: null, switch: false}
  --metric: {default: null, switch: false}
  --max-drop: {default: null, switch: false}
  --baseline: {default: null, switch: false}
  --slices: {default: null, switch: false}
  --max-slice-drop: {default: null, switch: false}
  --max-disagreement: {default: null, switch: false}
  --max-confident-disagreement: {default: null, switch: false}
  --max-ece-increase: {default: null, switch: false}
  --max-latency-ratio: {default: null, switch: false}
  --max-memory-ratio: {default: null, switch: false}
  --separator: {default: null, switch: false}
  --encoding: {default: null, switch: false}
  --decimal: {default: null, switch: false}
  --thousands: {default: null, switch: false}
  --skip-rows: {default: null, switch: false}
  --units-rows: {default: null, switch: false}
  --skip-footer: {default: null, switch: false}
  --columns: {default: null, switch: false}
  --sheet: {default: null, switch: false}
  --date-format: {default: null, switch: false}
  --missing: {default: null, switch: false}
  --smoke: {default: null, switch: true}
  --device: {default: null, switch: false}
  --jobs: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --memory-mb: {default: null, switch: false}
  --retry-failed: {default: null, switch: true}
  --release: {default: null, switch: false}
  --profile: {default: null, switch: false}
assay swap:
  --incumbent: {required: true, switch: false}
  --candidate: {required: true, switch: false}
  --run: {default: null, switch: false}
  --positive: {default: null, switch: false}
  --task: {default: null, switch: false}
  --categorical: {default: null, switch: false}
  --name: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --thresholds: {default: null, switch: false}
  --metric: {default: null, switch: false}
  --max-drop: {default: null, switch: false}
  --baseline: {default: null, switch: false}
  --slices: {default: null, switch: false}
  --max-slice-drop: {default: null, switch: false}
  --max-disagreement: {default: null, switch: false}
  --max-confident-disagreement: {default: null, switch: false}
  --max-ece-increase: {default: null, switch: false}
  --max-latency-ratio: {default: null, switch: false}
  --max-memory-ratio: {default: null, switch: false}
  --separator: {default: null, switch: false}
  --encoding: {default: null, switch: false}
  --decimal: {default: null, switch: false}
  --thousands: {default: null, switch: false}
  --skip-rows: {default: null, switch: false}
  --units-rows: {default: null, switch: false}
  --skip-footer: {default: null, switch: false}
  --columns: {default: null, switch: false}
  --sheet: {default: null, switch: false}
  --date-format: {default: null, switch: false}
  --missing: {default: null, switch: false}
assay rules:
  argument 1: {required: true}
  --model: {required: true, switch: false}
  --data: {required: true, switch: false}
  --allow: {default: null, switch: false}
  --name: {default: null, switch: false}
  --precision: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --searcher: {default: null, switch: false}
  --param: {default: null, many: true, switch: false}
  --pop-size: {default: null, switch: false}
  --max-iters: {default: null, switch: false}
  --seed-size: {default: null, switch: false}
  --seed-ratio: {default: null, switch: false}
  --seed: {default: null, switch: false}
  --proof-cells: {default: null, switch: false}
  --share: {default: true, switch: true}
  --no-share: {default: true, switch: true}
  --replay: {default: true, switch: true}
  --no-replay: {default: true, switch: true}
  --skip-mispredicted: {default: null, switch: true}
  --model-version: {default: null, switch: false}
  --model-columns: {default: null, switch: false}
  --classes: {default: null, switch: false}
  --task: {default: null, switch: false}
  --positive: {default: null, switch: false}
  --id: {default: null, switch: false}
  --drop: {default: null, switch: false}
  --keep: {default: null, switch: false}
  --categorical: {default: null, switch: false}
  --separator: {default: null, switch: false}
  --encoding: {default: null, switch: false}
  --decimal: {default: null, switch: false}
  --thousands: {default: null, switch: false}
  --skip-rows: {default: null, switch: false}
  --units-rows: {default: null, switch: false}
  --skip-footer: {default: null, switch: false}
  --columns: {default: null, switch: false}
  --sheet: {default: null, switch: false}
  --date-format: {default: null, switch: false}
  --missing: {default: null, switch: false}
  --device: {default: null, switch: false}
  --jobs: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --memory-mb: {default: null, switch: false}
  --retry-failed: {default: null, switch: true}
  --release: {default: null, switch: false}
  --profile: {default: null, switch: false}
assay gate:
  argument 1: {default: .}
  --config: {default: null, switch: false}
  --base: {default: null, switch: false}
  --python: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --junit: {default: null, switch: false}
  --summary: {default: null, switch: false}
  --install: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
assay run:
  argument 1: {required: true, many: true}
  --case: {default: null, many: true, switch: false}
  --prepare: {default: null, switch: false}
  --backend: {default: null, switch: false}
  --regressor: {default: null, switch: false}
  --battery: {default: null, switch: false}
  --allow-remote: {default: false, switch: true}
  --endpoint: {default: null, switch: false}
  --model: {default: null, many: true, switch: false}
  --api-key-env: {default: null, switch: false}
  --judge-model: {default: null, switch: false}
  --judge-endpoint: {default: null, switch: false}
  --judge-api-key-env: {default: null, switch: false}
  --param: {default: null, many: true, switch: false}
  --concurrency: {default: null, switch: false}
  --call-timeout: {default: null, switch: false}
  --outputs-from: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --smoke: {default: null, switch: true}
  --device: {default: null, switch: false}
  --jobs: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --memory-mb: {default: null, switch: false}
  --retry-failed: {default: null, switch: true}
  --release: {default: null, switch: false}
  --profile: {default: null, switch: false}
assay workbench:
  --port: {default: 8642, switch: false}
  --open: {default: false, switch: true}
  --out: {default: null, switch: false}
  --draft-url: {default: null, switch: false}
  --draft-model: {default: null, switch: false}
  --draft-key-env: {default: null, switch: false}
  --draft-entra-id: {default: false, switch: true}
assay new:
  argument 1: {required: true}
  --data: {default: null, switch: false}
  --table: {default: null, switch: false}
  --target: {default: null, switch: false}
assay generate:
  argument 1: {required: true}
  --to: {default: null, switch: false}
  --rows: {default: null, switch: false}
  --predictors: {default: null, switch: false}
  --seed: {default: null, switch: false}
  --replace: {default: false, switch: true}
assay lint:
  argument 1: {required: true, many: true}
assay schema: {}
assay grade:
  argument 1: {required: true}
  --sheet: {default: null, switch: false}
  --size: {default: null, switch: false}
  --import: {default: null, many: true, switch: false}
  --grader: {default: null, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --separator: {default: null, switch: false}
  --encoding: {default: null, switch: false}
  --skip-rows: {default: null, switch: false}
  --units-rows: {default: null, switch: false}
  --skip-footer: {default: null, switch: false}
assay verify:
  argument 1: {required: true}
  --json: {default: false, switch: true}
assay report:
  argument 1: {required: true}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
assay diff:
  argument 1: {required: true}
  argument 2: {required: true}
  --html: {default: null, switch: false}
  --json: {default: false, switch: true}
assay explain:
  argument 1: {required: true}
  argument 2: {required: true}
  --author: {required: true, switch: false}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
assay publish:
  --out: {default: null, switch: false}
  --site: {default: null, switch: false}
  --disclosures: {default: null, switch: false}
  --last: {default: 10, switch: false}
  --strict: {default: false, switch: true}
  --profile: {default: null, switch: false}
assay ui:
  argument 1: {default: null, many: true}
  --port: {default: 3000, switch: false}
  --out: {default: null, switch: false}
  --profile: {default: null, switch: false}
assay backfill:
  argument 1: {required: true, many: true}
  --case: {default: null, many: true, switch: false}
  --split: {default: null, many: true, switch: false}
  --seed: {default: null, many: true, switch: false}
  --backend: {default: null, many: true, switch: false}
  --missing: {default: false, switch: true}
  --dry-run: {default: false, switch: true}
  --retry-failed: {default: null, switch: true}
  --out: {default: null, switch: false}
  --json: {default: false, switch: true}
  --device: {default: null, switch: false}
  --jobs: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --memory-mb: {default: null, switch: false}
  --release: {default: null, switch: false}
  --profile: {default: null, switch: false}
assay mcp:
  argument 1: {default: .}
  --config: {default: null, switch: false}
  --base: {default: null, switch: false}
  --python: {default: null, switch: false}
  --timeout: {default: null, switch: false}
  --out: {default: null, switch: false}
