# It looks for the wording of the gold answers. With --judge-model, a real model takes its place.
id: word-matcher
version: "1"
kind: fake
grading:
  include_document: true
  include_reference: true
  evaluation_steps:
    medication_change:
      - Find the medicine that was changed in the medication review.
      - Find that medicine in the output.
      - Give the point only if the output reports the same change.
calibration_fraction: 0.1
