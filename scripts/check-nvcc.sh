#!/usr/bin/env bash
# Checks that nvcc accepts the host compiler, and prints the header that records both.
# Usage: check-nvcc.sh NVCC HOST_COMPILER ARCHITECTURES
set -euo pipefail

nvcc=$1 host=$2 architectures=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -z $architectures ]]; then
  echo "$nvcc does not run, or is older than CUDA 11.5. Set NVCC to another, or pass CUDA=no." >&2
  exit 1
fi

host_version=$("$host" --version 2>&1 | sed -n 1p) || true
echo '__global__ void probe() {}' >"$work/probe.cu"
if ! "$nvcc" -ccbin "$host" -c "$work/probe.cu" -o "$work/probe.o" >"$work/log" 2>&1; then
  cat >&2 <<MESSAGE
nvcc rejects the host compiler $host ($host_version):
$(sed -n '1,6s/^/    /p' "$work/log")
Set CUDA_HOST_CXX to a compiler that this toolkit supports, for example
    make CUDA_HOST_CXX=g++-12
or build the CPU side alone with CUDA=no.
MESSAGE
  exit 1
fi

echo "#define CUDA_HOST_COMPILER \"$host_version\""
echo "#define CUDA_ARCHITECTURES \"$architectures\""
