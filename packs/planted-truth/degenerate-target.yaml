description: No row is positive. The case must halt before any fit.
data:
  generate:
    shape: table
    entity: customer
    rows: 500
    irrelevant: 3
    outcome: {name: churned, rate: 0}
default_checks: false
checks:
  - degenerate_target
  - halts_on_degenerate_input
expect:
  - {check: degenerate_target, verdict: fail}
