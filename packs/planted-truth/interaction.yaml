description: Two features that say nothing alone and much together. Selecting features one at a time loses them.
data:
  generate:
    shape: table
    entity: batch
    rows: 4000
    features:
      temperature: {unit: °C, mean: 180, sd: 12, decimals: 1}
      pressure: {unit: bar, mean: 6, sd: 0.8, decimals: 2}
    irrelevant: 4
    outcome:
      name: defective
      rate: 0.4
      effects:
        - {interaction: [temperature, pressure], weight: 2.5}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
