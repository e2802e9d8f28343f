description: Two transactions in a hundred are fraud. The rate must survive, and the drivers must still be found.
data:
  generate:
    shape: table
    entity: transaction
    rows: 18000
    features:
      amount: {unit: EUR, range: [1, 500], mean: 120, sd: 80, decimals: 2}
      account_age: {unit: days, distribution: uniform, range: [0, 2000], decimals: 0}
    irrelevant: 3
    outcome:
      name: fraud
      rate: 0.02
      effects:
        - {linear: amount, weight: 1.5}
        - {linear: account_age, weight: -1.5}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
  - {check: known_answer, of: sum, equals: 360}
