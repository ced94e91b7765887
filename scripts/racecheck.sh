#!/usr/bin/env bash
# Runs each GPU test under compute-sanitizer's racecheck. Usage: racecheck.sh LAUNCHES PROGRAM...
#
# racecheck slows a step of the SVM's solvers some thousandfold, and the tests take a million. So a
# test runs to its end, but only its first LAUNCHES launches are checked; 0 stands for all.
set -uo pipefail

launches=${1:?usage: racecheck.sh LAUNCHES PROGRAM...}
shift
# Checked whole in any case: between them they reach each kernel's forms at little cost.
whole=(the_descent_alone_solves_every_width duplicates_are_merged_and_parted two_rows
  decisions_are_accurate_at_every_radius many_rows_meet_uneven_classes)
# NVIDIA's own kernels, and those of ours that have no shared memory, which is all that it watches.
filters=()
for name in gemm gemv fft cutlass splitK totals_kernel; do
  filters+=(--kernel-name-exclude "kns=$name")
done

failed=0
for program; do
  mapfile -t tests < <("$program" 2>&1 | sed -n 's/^\[ RUN *\] //p')
  ((${#tests[@]})) || { echo "$program ran no tests" >&2; failed=1; }
  for test in "${tests[@]}"; do
    count=$launches
    [[ " ${whole[*]} " == *" $test "* ]] && count=0
    compute-sanitizer --tool racecheck --error-exitcode 1 --report-api-errors no "${filters[@]}" \
      --launch-count "$count" "$program" "$test" || failed=1
  done
done
exit $failed
