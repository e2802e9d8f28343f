description: The Wisconsin breast cancer data (Wolberg, Street and Mangasarian), as scikit-learn ships it.
data:
  example: breast_cancer
  positive: malignant
backends: [dummy, linear, lightgbm]
reviewed:
  - check: suspicious_score
    reason: Every feature is measured from the biopsy image before the diagnosis, and the classes are well apart.
