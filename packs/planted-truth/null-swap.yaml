description: Every effect is linear, so the linear incumbent is already right. No candidate may show a gain.
data:
  generate:
    shape: table
    entity: customer
    rows: 5000
    features:
      usage: {unit: hours, range: [0, 80], decimals: 1}
      tenure: {unit: months, distribution: uniform, range: [1, 72], decimals: 0}
    irrelevant: 2
    outcome:
      name: churned
      rate: 0.4
      effects:
        - {linear: usage, weight: -0.5}
        - {linear: tenure, weight: -0.4}
backends: [linear, lightgbm]
checks:
  - {check: swap_finds_no_gain, incumbent: linear}
