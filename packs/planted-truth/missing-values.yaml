description: A fifth of every feature is missing. No row may be dropped for it, and the signal must survive.
data:
  generate:
    shape: table
    entity: applicant
    rows: 4500
    missing: 0.2
    features:
      income: {unit: EUR, distribution: lognormal, mean: 48000, sd: 20000, decimals: 0}
      savings: {unit: EUR, distribution: lognormal, mean: 9000, sd: 8000, decimals: 0, correlated: {income: 0.4}}
      housing: {categories: [rent, mortgage, own]}
    irrelevant: 3
    outcome:
      name: defaulted
      rate: 0.3
      effects:
        - {linear: income, weight: -1.6}
        - {category: housing, weights: {rent: 1.4, own: -1.4}}
checks:
  - positive_rate
  - planted_feature_in_top_k_importance
  - noise_not_in_top_importance
  - score_near_best
