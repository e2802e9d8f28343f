load_from:
  - python_module:
      module_name: validation_assets.definitions
      location_name: assay
