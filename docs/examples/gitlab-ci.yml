# Copy into .gitlab-ci.yml in your own repository. It gates each merge request against its base,
# and adds each push to the default branch to a history. Under Settings > CI/CD:
# - set the variable GPUBENCH_SOURCE to the address from which you clone gpubench;
# - for the comment, set COMMENT_TOKEN, masked, to a project access token with the scope `api`;
# - for the history, allow the job token to push to the repository.
.speed:
  image: debian:12 # or a CUDA image on a runner with a card; then add --require-gpu to OPTIONS
  variables:
    WORKLOAD: bench/kernel.c # from `gpubench new`; a .cu file or a suite will do too
    OPTIONS: --max-time 0.2
    HISTORY_BRANCH: speed-history
    GIT_DEPTH: 0
    GIT_STRATEGY: clone
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl git jq make
    - scratch=$(mktemp -d)
    - git clone --depth 1 "${GPUBENCH_SOURCE:?set it in the CI/CD variables}" "$scratch/source"
    - make -C "$scratch/source" setup install PREFIX="$scratch/gpubench"
    - export PATH="$scratch/gpubench/bin:$PATH"

speed-gate:
  extends: .speed
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # `gpubench run` compiles the workload. If it needs more of your project, build both here.
  script:
    - git worktree add --detach "$scratch/base" "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - run="gpubench run '$WORKLOAD' $OPTIONS --format json"
    - |
      if [ -e "$scratch/base/$WORKLOAD" ]; then
        gpubench gate --base "cd '$scratch/base' && $run" --new "$run" --budget 120 --output gate.md
      else
        echo "The base has no $WORKLOAD to compare with." >gate.md
      fi
  after_script:
    - test -e gate.md || echo "The gate did not run; see the job's log." >gate.md
    - |
      api() { curl -fsS -H "PRIVATE-TOKEN: ${COMMENT_TOKEN:?}" -H 'Content-Type: application/json' "$@"; }
      notes=$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
      mark='<!-- gpubench -->'
      jq -Rs --arg mark "$mark" '{body: ($mark + "\n\n" + .[:60000])}' gate.md >comment.json
      api -o notes.json "$notes?per_page=100&sort=asc"
      id=$(jq --arg mark "$mark" 'first(.[] | select(.body | startswith($mark)).id)' notes.json)
      if [ -n "$id" ]; then
        api -X PUT -d @comment.json -o /dev/null "$notes/$id"
      else
        api -d @comment.json -o /dev/null "$notes"
      fi
  artifacts:
    when: always
    paths: [gate.md]

speed-history:
  extends: .speed
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: speed-history
  script:
    - kept=$scratch/history
    - |
      if git ls-remote --exit-code origin "refs/heads/$HISTORY_BRANCH"; then
        git fetch origin "$HISTORY_BRANCH"
        git worktree add --detach "$kept" FETCH_HEAD
      else
        git worktree add --detach "$kept"
        git -C "$kept" switch --orphan "$HISTORY_BRANCH"
      fi
    - eval "gpubench run '$WORKLOAD' $OPTIONS --rounds 5 --name gitlab --output '$kept/$CI_JOB_ID.json'"
    - git -C "$kept" add .
    - git -C "$kept" -c user.name=gpubench -c user.email=gpubench@localhost commit -m "Time $CI_COMMIT_SHA"
    - git -C "$kept" push origin "HEAD:refs/heads/$HISTORY_BRANCH"
    - gpubench history "$kept" --fail-recent 10 --output history.html
  artifacts:
    when: always
    paths: [history.html]
