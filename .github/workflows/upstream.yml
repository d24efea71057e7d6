name: Upstream

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  upstream:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install rock
        run: pip install .
      - name: Plan the shipped recipes, the newest release and main
        run: .ci/plan-upstream
      - name: Check that the channels answer
        if: ${{ !cancelled() }}
        run: rock channels --check
