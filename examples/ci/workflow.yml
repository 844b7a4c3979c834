# Copy this to .github/workflows/tidegate.yml, and check.sh to ci/check.sh.
name: Tidegate

on: pull_request

permissions:
  contents: read

concurrency:
  group: tidegate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install tidegate
        env:
          # A git URL, or the address of a package from `npm pack`.
          SOURCE: ${{ vars.TIDEGATE_SOURCE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/tidegate" "${SOURCE:?Set the variable TIDEGATE_SOURCE}"
          echo "$RUNNER_TEMP/tidegate/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Validate every definition
        run: tidegate validate pipelines/*.yml

      # A fork's pull request gets no secrets, so it is only validated.
      - name: Audit the change as a dry run
        id: dry-run
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          TIDEGATE_URL: ${{ vars.TIDEGATE_URL }}
          TIDEGATE_TOKEN: ${{ secrets.TIDEGATE_TOKEN }}
          WAREHOUSE_URL: ${{ secrets.WAREHOUSE_URL }}
          KEY: pr-${{ github.event.pull_request.number }}
        # After `--` comes your own load, which writes to $TIDEGATE_BRANCH.
        run: ci/check.sh billing pipelines/billing.yml "$KEY" -- ./load.sh

      - name: Show the summary
        if: ${{ !cancelled() && steps.dry-run.outcome != 'skipped' }}
        run: cat tidegate-reports/summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the summary and the JUnit XML
        if: ${{ !cancelled() && steps.dry-run.outcome != 'skipped' }}
        uses: actions/upload-artifact@v4
        with:
          name: tidegate-reports
          path: tidegate-reports
