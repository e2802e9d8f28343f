id: case-conference
version: "1.0"
description: Summarises an older inpatient's notes for the discharge conference.
synthetic: true
intended_use: >-
  Drafts a one-page summary from the ward, pharmacy, therapy and social work notes. The chair of the
  discharge conference checks it against the notes before it is used.
device_status_rationale: >-
  An example only. The workflow restates notes and recommends nothing; a real deployment needs its own assessment.
population: >-
  Twelve invented inpatients aged 73 to 92. The cases, rubric and gold answers are model-written, and no
  clinician has reviewed them.
languages: [en]
out_of_scope:
  - Real notes, which are longer, contradict one another and use local abbreviations.
  - Statements that the summary invents. The rubric looks only for omissions.
