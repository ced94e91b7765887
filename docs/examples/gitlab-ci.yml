# Copy into .gitlab-ci.yml. It judges a merge request against its base.
speed:
  image: debian:12 # or a CUDA image on a runner with a card; then add --require-gpu to both commands
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  before_script:
    - apt-get update && apt-get install -y git make
  script:
    - base=$(mktemp -d)
    - git archive "$CI_MERGE_REQUEST_DIFF_BASE_SHA" | tar -x -C "$base"
    - make setup all
    - make -C "$base" -j"$(nproc)"
    - run='run bench/suites/ci.json --format json'
    - build/gpubench gate --base "$base/build/gpubench $run" --new "build/gpubench $run" --output gate.md --keep runs
  after_script:
    - build/gpubench report runs/new-01.json --format junit >junit.xml
  artifacts:
    when: always
    paths: [gate.md, runs]
    reports:
      junit: junit.xml
