description: May a boosted model replace the linear scorecard that predicts which loans default?
data:
  generate:
    shape: table
    entity: loan
    rows: 6000
    features:
      income: {unit: EUR, distribution: lognormal, mean: 52000, sd: 22000, range: [12000, 200000], decimals: 0}
      debt_ratio: {range: [0, 0.9], mean: 0.35, sd: 0.15, decimals: 2, correlated: {income: -0.3}}
      age: {unit: years, distribution: uniform, range: [21, 75], decimals: 0}
      housing: {categories: {rent: 4, mortgage: 4, own: 2}}
    irrelevant: 3
    outcome:
      name: defaulted
      rate: 0.2
      effects:
        - {linear: income, weight: -1}
        - {threshold: debt_ratio, above: 0.45, weight: 1.5}
        - {quadratic: age, weight: 0.7}
        - {category: housing, weights: {rent: 0.8, own: -0.6}}
split: {cv: 3x2}
backends:
  - dummy
  - {backend: linear, name: scorecard}
  - {backend: lightgbm, name: boosted, params: {num_leaves: 6, monotone_constraints: {income: -1}}}
swap: {incumbent: scorecard, candidate: boosted, baseline: dummy}
checks:
  - {check: planted_feature_in_top_k_importance, backends: [boosted]}
  - {check: score_near_best, backends: [boosted]}
rules:
  backends: [boosted]
  seed_size: 200
  domain:
    variables:
      income: {type: FLOAT, range: [12000, 200000]}
      defaulted: {type: CAT, values: [0, 1]}
    rules:
      more_income_never_raises_risk:
        premises: {income: inc}
        conclusion: {defaulted: noinc}
