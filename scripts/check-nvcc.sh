#!/usr/bin/env bash
# Checks that the toolkit can build the plug-in, and prints the header that records what built it.
# Usage: check-nvcc.sh NVCC HOST_COMPILER ARCHITECTURES [INCLUDE_FLAG...]
set -euo pipefail

nvcc=$1 host=$2 architectures=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

refuse() {
  echo "$* Set NVCC to another toolkit's, or pass CUDA=no." >&2
  exit 1
}

release=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p') || true
[[ -n $release ]] || refuse "$nvcc does not run."
major=${release%.*} minor=${release#*.}
# That release brought __grid_constant__.
((major * 100 + minor >= 1107)) || refuse "$nvcc is from CUDA $release, and gpubench needs 11.7 or later."

known=$("$nvcc" --list-gpu-arch | sed 's/compute_//' | sort -n | xargs)
for architecture in $architectures; do
  [[ " $known " == *" ${architecture%[af]} "* ]] ||
    refuse "CUDA $release has no architecture $architecture for CUDA_ARCHS, only $known. Cards before 7.5 need CUDA 12."
done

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

# The compiler also searches /usr and /usr/local, where another toolkit's headers may be.
cat >"$work/headers.cpp" <<PROBE
#include <cublas_api.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolver_common.h>
#include <cusparse.h>
#if CUDART_VERSION / 1000 != $major || CUBLAS_VER_MAJOR != $major
#error these headers belong to another toolkit
#endif
PROBE
"$host" -E -DCUBLASAPI= "$@" "$work/headers.cpp" -o /dev/null 2>"$work/log" ||
  refuse "CUDA $release lacks its own headers for the runtime, cuBLAS, cuFFT, cuSOLVER or cuSPARSE ($(sed -n '/error: /{s/.*error: //p;q}' "$work/log"))."

echo "#define CUDA_HOST_COMPILER \"$host_version\""
echo "#define CUDA_ARCHITECTURES \"$architectures\""
