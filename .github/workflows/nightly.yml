name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  regress:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      ASSAY_CACHE: ${{ github.workspace }}/.tools/cache
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - name: Restore the downloads, and the earlier runs that the history shows
        uses: actions/cache/restore@v6
        with:
          key: &cache-key nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
          path: &cached-paths |
            .tools/cache/downloads
            reports/*/2*
      - name: Compare the papers with their baselines
        timeout-minutes: 25 # Less than the job's, so that the steps below still run.
        shell: bash
        run: go run github.com/go-task/task/v3/cmd/task@v3.54.0 nightly -- --markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Prune the history, and write its page
        if: ${{ !cancelled() && hashFiles('bin/assay') != '' }}
        run: |
          bin/assay clean --keep 30 --yes
          bin/assay runs --html
      # actions/cache alone saves nothing after a failed step, and a regression is one.
      - name: Save the history
        if: always()
        uses: actions/cache/save@v6
        with:
          key: *cache-key
          path: *cached-paths
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: reports
          path: reports
