description: A planted fault. Each patient has eight visits, and the split ignores that. Assay must catch it.
data:
  generate:
    shape: panel
    entity: patient
    rows: 200
    snapshots: 8
    persistence: 0.98
    outcome_persistence: 0.9
    features:
      blood_pressure: {unit: mmHg, mean: 128, sd: 16, decimals: 0}
    irrelevant: 5
    outcome:
      name: readmitted
      rate: 0.35
      effects:
        - {linear: blood_pressure, weight: 0.8}
split: {by: random}
backends: [lightgbm]
expect:
  - {check: group_overlap, verdict: fail}
