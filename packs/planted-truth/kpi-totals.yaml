description: Revenue by segment and 30-day period must equal the known totals, in the source tables and the training table.
data:
  generate:
    shape: ledger
    rows: 450
    totals:
      retail: [41200.50, 43875.25, 39990.00, 47310.75]
      business: [128400.00, 131250.40, 140020.10, 137777.77]
      public: [18050.00, 17600.60, 21400.00, 19999.99]
checks:
  - kpi_totals
  - {check: known_answer, of: sum, equals: 786875.36, tolerance: 0.5}
  - {check: known_answer, of: sum, where: {cutoff: 2025-01-31}, equals: 192726.25, tolerance: 0.25}
