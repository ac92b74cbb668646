# Copy to .github/workflows/ in a stack's repository that has a Dockerfile, and fieldtrial as the submodule fieldtrial/.
name: fieldtrial
on: [push, pull_request]

permissions:
  contents: read

jobs:
  assess:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      COMPOSE_FILE: fieldtrial/docker/compose.yaml
      STACK_IMAGE: stack-under-test
      MISSION_DIR: ${{ github.workspace }}
      # MISSION: missions/patrol.yaml
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: docker/setup-buildx-action@v3
      - name: Build fieldtrial, or take it from the cache
        uses: docker/build-push-action@v6
        with:
          context: fieldtrial
          file: fieldtrial/docker/Dockerfile
          tags: fieldtrial
          load: true
          cache-from: type=gha,scope=fieldtrial
          cache-to: type=gha,scope=fieldtrial,mode=max
      - name: Build the stack
        # The engine's own builder, which knows the image fieldtrial.
        run: docker buildx build --builder default --tag "$STACK_IMAGE" .
      - name: Assess
        # For a campaign: docker compose run --rm campaign
        run: docker compose up --exit-code-from sim
      - name: Sum up
        if: ${{ !cancelled() && hashFiles('results/report.md') != '' }}
        run: |
          cat results/report.md >>"$GITHUB_STEP_SUMMARY"
          docker compose logs --no-color stack >results/stack.log
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: fieldtrial
          path: results/
