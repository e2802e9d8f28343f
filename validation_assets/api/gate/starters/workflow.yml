# Runs Assay's split gate on each pull request.
# Set ASSAY_REQUIREMENT, below, to what pip should install: a wheel, or git+URL@COMMIT.
name: Assay gate

# The gate runs the pull request's code, so it gets no secrets and may only read.
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # the configuration is compared with the base's
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install Assay
        env:
          ASSAY_REQUIREMENT: "" # here, since GitHub withholds repository variables from forks
        run: |
          python -m venv "$RUNNER_TEMP/assay"
          "$RUNNER_TEMP/assay/bin/pip" install "${ASSAY_REQUIREMENT:?Set it in this workflow file.}"

      - name: Install this repository's libraries
        run: |
          python -m venv "$RUNNER_TEMP/own"
          "$RUNNER_TEMP/own/bin/pip" install pandas pytest
          # From a copy, because a build leaves files that would make the tree dirty.
          cp -R . "$RUNNER_TEMP/build" && cd "$RUNNER_TEMP/build"
          if [ -f requirements.txt ]; then
            "$RUNNER_TEMP/own/bin/pip" install -r requirements.txt
          elif [ -f setup.py ] || grep -qs '^\[project\]' pyproject.toml; then
            "$RUNNER_TEMP/own/bin/pip" install .
          fi

      - name: Run the gate
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: >-
          "$RUNNER_TEMP/assay/bin/assay" gate
          --base "$BASE"
          --python "$RUNNER_TEMP/own/bin/python"
          --out "$RUNNER_TEMP/evidence"
          --junit "$RUNNER_TEMP/evidence/junit.xml"
          --summary "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: assay-evidence
          path: ${{ runner.temp }}/evidence
