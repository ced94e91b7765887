#!/bin/bash
# Runs a suite on each allocated node, once for each of its cards, and ranks them:
#
#   sbatch --nodes 8 --gpus-per-node 4 scripts/fleet.sbatch SUITE.json [FOLDER [RUN OPTION...]]
#
# GPUBENCH names the program, and GPUBENCH_TIMEOUT limits each run (600 s). docs/clusters.md has more.
#SBATCH --job-name=gpubench
#SBATCH --exclusive
# shellcheck disable=SC2317 # srun calls these functions

set -u -o pipefail
shopt -s nullglob

refuse() {
    echo "fleet.sbatch: $1" >&2
    exit 2
}

# Slurm lists a job's cards only where it manages them.
list_cards() {
    if [[ -v CUDA_VISIBLE_DEVICES ]]; then
        tr , '\n' <<<"${CUDA_VISIBLE_DEVICES/NoDevFiles/}"
    elif command -v nvidia-smi >/dev/null; then
        nvidia-smi --query-gpu=index --format=csv,noheader | grep -x '[0-9]*'
    fi
}

run_suite() {
    local name=$1 status=0
    shift
    timeout --kill-after 10 "${GPUBENCH_TIMEOUT:-600}" "$GPUBENCH" run "$SUITE" --name "$name" \
        --output "$FOLDER/$name.json" "$@" >"$FOLDER/$name.log" 2>&1 || status=$?
    ((status == 0)) || echo "$name: exit $status, see $FOLDER/$name.log" >&2
    return "$status"
}

# One card after another: together they would compete for the CPU and the bus.
run_node() {
    local scratch cards card failed=0
    scratch=$(mktemp -d) || return
    export GPUBENCH_DATA=${GPUBENCH_DATA:-$scratch} CUDA_DEVICE_ORDER=PCI_BUS_ID
    cards=$(list_cards)
    if [[ -z $cards ]]; then
        run_suite "$SLURMD_NODENAME" "$@" || failed=1
    fi
    for card in $cards; do
        CUDA_VISIBLE_DEVICES=$card run_suite "$SLURMD_NODENAME-gpu$card" --require-gpu "$@" || failed=1
    done
    rm -rf "$scratch"
    return "$failed"
}

rank() {
    local files=("$FOLDER"/*.json) log
    for log in "$FOLDER"/*.log; do
        [[ -e ${log%.log}.json ]] || echo "No result from $(basename "$log" .log): see $log"
    done
    ((${#files[@]} > 0)) && "$GPUBENCH" report "${files[@]}" --format fleet
}

[[ -v SLURM_JOB_ID ]] || refuse "submit this script with sbatch, or run it inside salloc"
[[ -r ${1:-} ]] || refuse "the first argument must be a suite file, such as bench/suites/ci.json"
export SUITE=$1 FOLDER=${2:-gpubench-$SLURM_JOB_ID} GPUBENCH=${GPUBENCH:-gpubench}
command -v "$GPUBENCH" >/dev/null || refuse "cannot find $GPUBENCH; set GPUBENCH to the program's path"
earlier=("$FOLDER"/*.json)
((${#earlier[@]} == 0)) || refuse "$FOLDER already holds results, which would be ranked with these"
mkdir -p "$FOLDER" || exit 2

# sbatch copies this script to the first node alone, so the others get its functions as text.
status=0
srun --ntasks "$SLURM_JOB_NUM_NODES" --ntasks-per-node 1 --whole --cpu-bind none --export ALL \
    --kill-on-bad-exit=0 --wait 0 \
    bash -c "$(declare -f list_cards run_suite run_node); run_node \"\$@\"" node "${@:3}" || status=3

rank | tee "$FOLDER/ranking.txt" || status=3
exit "$status"
