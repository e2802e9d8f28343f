description: A column written after the outcome sits among the features. The audit must warn of it.
data:
  generate:
    shape: table
    entity: claim
    rows: 2000
    irrelevant: 3
    features:
      amount: {unit: EUR, distribution: lognormal, mean: 1200, sd: 700, decimals: 0}
    leak: {name: recovery_score, noise: 0.2}
    outcome:
      name: fraud
      rate: 0.3
      effects:
        - {linear: amount, weight: 1}
checks:
  - high_auc_implies_leakage_warning
expect:
  - {check: target_copy, verdict: warn}
  - {check: suspicious_score, verdict: warn}
