description: A planted fault. From week nine, income reaches the model in euros, not thousands. Assay must name it.
out_of_scope: [The rows are synthetic.]
data:
  reference: renewals/reference.csv
  production: renewals/log.csv
  target: churned
  prediction: score
  time: at
  period: week
  as_of: 2024-03-24
split: {cv: null}
expect:
  - {check: feed_intact, verdict: fail}
  - {check: quality_holds, verdict: fail}
