id: remote-consultation
version: "1.0"
description: An agent writes the note of a telephone or video consultation, and looks up allergies.
synthetic: true
intended_use: >-
  Drafts the record of a remote consultation in general practice from the patient's intake form and the
  transcript. The doctor who took the call corrects and signs it.
device_status_rationale: >-
  An example only. The workflow records what was said and recommends nothing; a real deployment needs its
  own assessment.
population: >-
  Twelve invented adults with common complaints. The cases, translations, rubric and gold answers are
  model-written, and no clinician has reviewed them.
languages: [en, de]
out_of_scope:
  - Speech recognition. The transcripts are short and free of errors.
  - Consultations held in German. Only the intake form is translated.
