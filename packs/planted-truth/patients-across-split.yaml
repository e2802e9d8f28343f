description: Eight visits a patient, split by row. The overlap must be found, since it makes recognition look like skill.
data:
  generate:
    shape: panel
    entity: patient
    rows: 250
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
checks:
  - high_auc_implies_leakage_warning
expect:
  - {check: group_overlap, verdict: fail}
