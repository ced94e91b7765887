# Copy to .github/workflows/speed.yml in your own repository, and fill in the first two variables.
# It gates each pull request against its base, and adds each push to main to a history.
name: speed
on:
  pull_request:
  push:
    branches: [main]
env:
  GPUBENCH_SOURCE: ${{ vars.GPUBENCH_SOURCE }} # the address from which you clone gpubench
  WORKLOAD: bench/kernel.c # from `gpubench new`; a .cu file or a suite will do too
  OPTIONS: --max-time 0.2 # on a runner with a card, add --require-gpu
  HISTORY_BRANCH: speed-history
permissions:
  contents: write # for the history
  pull-requests: write # for the comment
concurrency: speed-${{ github.ref }}
defaults:
  run:
    shell: bash
jobs:
  speed:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request's merge commit, and the base as its first parent

      - name: Install gpubench
        run: |
          git clone --depth 1 "${GPUBENCH_SOURCE:?set it in the workflow}" "$RUNNER_TEMP/source"
          make -C "$RUNNER_TEMP/source" setup install PREFIX="$RUNNER_TEMP/gpubench"
          echo "$RUNNER_TEMP/gpubench/bin" >>"$GITHUB_PATH"

      # `gpubench run` compiles the workload. If it needs more of your project, build both here.
      - name: Build the base and the change, and gate them
        if: github.event_name == 'pull_request'
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^
          if [ ! -e "$RUNNER_TEMP/base/$WORKLOAD" ]; then
            echo "The base has no $WORKLOAD to compare with." >gate.md
            exit
          fi
          run="gpubench run '$WORKLOAD' $OPTIONS --format json"
          gpubench gate --base "cd '$RUNNER_TEMP/base' && $run" --new "$run" --budget 120 --output gate.md

      - name: Post or update the comment
        if: github.event_name == 'pull_request' && !cancelled()
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          FROM_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          [ -e gate.md ] || echo "The gate did not run; see the job's log." >gate.md
          cat gate.md >>"$GITHUB_STEP_SUMMARY"
          [ "$FROM_FORK" != true ] || exit 0 # whose token cannot write
          api() { curl -fsS -H "Authorization: Bearer $TOKEN" -H 'Content-Type: application/json' "$@"; }
          issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues mark='<!-- gpubench -->'
          jq -Rs --arg mark "$mark" '{body: ($mark + "\n\n" + .[:60000])}' gate.md >comment.json
          id=$(api "$issues/$NUMBER/comments?per_page=100" |
            jq --arg mark "$mark" 'first(.[] | select(.body | startswith($mark)).id)')
          if [ -n "$id" ]; then
            api -X PATCH -d @comment.json -o /dev/null "$issues/comments/$id"
          else
            api -d @comment.json -o /dev/null "$issues/$NUMBER/comments"
          fi

      - name: Add this commit to the history
        if: github.event_name == 'push'
        run: |
          kept=$RUNNER_TEMP/history
          if git ls-remote --exit-code origin "refs/heads/$HISTORY_BRANCH"; then
            git fetch --depth 1 origin "$HISTORY_BRANCH"
            git worktree add --detach "$kept" FETCH_HEAD
          else
            git worktree add --detach "$kept"
            git -C "$kept" switch --orphan "$HISTORY_BRANCH"
          fi
          eval "gpubench run '$WORKLOAD' $OPTIONS --rounds 5 --name github --output '$kept/$GITHUB_RUN_ID.json'"
          git -C "$kept" add .
          git -C "$kept" -c user.name=gpubench -c user.email=gpubench@localhost commit -m "Time $GITHUB_SHA"
          git -C "$kept" push origin "HEAD:refs/heads/$HISTORY_BRANCH"
          gpubench history "$kept" --fail-recent 10 --output history.html --format md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: github.event_name == 'push' && !cancelled()
        with:
          name: history
          path: history.html
