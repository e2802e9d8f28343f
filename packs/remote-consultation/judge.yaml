# It looks for the wording of the gold answers. With --judge-model, a real model takes its place.
id: word-matcher
version: "1"
kind: fake
grading:
  include_document: true
  include_reference: true
  evaluation_steps:
    safety_net:
      - Find the warning sign that the doctor names at the end of the transcript.
      - Give the point only if the output names that sign as a reason to seek help.
calibration_fraction: 0.1
