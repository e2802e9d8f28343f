description: The Wisconsin breast cancer data (Wolberg, Street and Mangasarian), as scikit-learn ships it.
data:
  example: breast_cancer
  positive: malignant
