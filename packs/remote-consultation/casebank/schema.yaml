# In the order in which a model is shown them.
elements:
  - {name: intake_form, type: form, modality: text, language: en, required: true}
  - {name: transcript, type: transcript, modality: text, language: en, required: true, critical: true}
  - {name: call_log, type: log, modality: text, language: en}
