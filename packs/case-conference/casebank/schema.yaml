# In the order in which a model is shown them.
elements:
  - {name: ward_summary, type: note, modality: text, language: en, required: true}
  - {name: medication_review, type: note, modality: text, language: en, required: true, critical: true}
  - {name: therapy_assessment, type: note, modality: text, language: en, required: true, critical: true}
  - {name: social_work_note, type: note, modality: text, language: en}
  # A control: nothing in the rubric depends on it, so its information value should be zero.
  - {name: ward_bulletin, type: notice, modality: text, language: en}
