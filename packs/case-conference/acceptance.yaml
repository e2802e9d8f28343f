# Each limit is held against a whole 95% interval. Twelve cases can prove little: even a flawless run leaves
# room for omissions in 26% of cases. Stricter limits need a larger bank.
thresholds:
  mean_score_min: 0.7
  critical_omission_rate_max: 0.3
  judge_agreement_kappa_min: 0.6
  order_tolerance: 0.3
  format_tolerance: 0.3

# Nobody has graded this pack. The declaration holds for the stand-in alone, never for a real model.
expect:
  - {check: judge_agreement, verdict: unchecked}
