#!/usr/bin/env bash
# Installs what the given make goals need and this machine lacks, on Debian or Ubuntu.
# The CUDA toolkit is only looked for.
# Usage: setup.sh [GOAL]...
set -euo pipefail
cd "$(dirname "$0")/.."

required=() optional=()

has_program() { command -v "$1" >/dev/null; }
has_library() { pkg-config --exists "$1" 2>/dev/null; }
has_module() { python3 -c "import $1" 2>/dev/null || /usr/bin/python3 -c "import $1" 2>/dev/null; }
has_package() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# need PACKAGE TEST...: what is there counts, wherever it came from.
need() { "${@:2}" || required+=("$1"); }
want() { "${@:2}" || optional+=("$1"); }

for_build() {
  need build-essential has_program g++
  need pkg-config has_program pkg-config
  need libopenblas-dev has_library openblas
  need libfftw3-dev has_library fftw3f
  need libcjson-dev has_library libcjson
  want libmatio-dev has_library matio
  want gnuplot-nox has_program gnuplot
}

for_tests() {
  need libcmocka-dev has_library cmocka
  need libbenchmark-dev has_library benchmark
  for package in pytest pytest-xdist numpy jsonschema yaml; do
    need "python3-$package" has_module "pytest, xdist, numpy, jsonschema, yaml"
  done
  want python3-venv has_module ensurepip
  want libsvm-tools has_program svm-train
  for program in git curl jq; do want $program has_program $program; done
  want locales has_package locales
  want cmark-gfm has_program cmark-gfm
}

for_clang() {
  need clang has_program clang
  need libomp-dev has_package libomp-dev
}

for_lint() {
  for_tests
  for_clang
  for program in clang-format clang-tidy shellcheck; do need $program has_program $program; done
  need python3-venv has_module ensurepip
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@" >/dev/null
}

install_missing() {
  ((${#required[@]} + ${#optional[@]} > 0)) || return 0
  echo "Installing with apt-get:" "${required[@]}" "${optional[@]}"
  if has_program apt-get; then
    as_root apt-get update -qq || true # one broken source need not stop the rest
    install_packages "${required[@]}" "${optional[@]}" && return
    ((${#required[@]} == 0)) || ! install_packages "${required[@]}" || required=()
  fi
  if ((${#required[@]} > 0)); then
    echo "These could not be installed; install them or their equivalents:" "${required[@]}" >&2
    exit 1
  fi
  echo "Going on without the optional" "${optional[@]}" >&2
}

install_python_linters() {
  local tools=${BUILD:-build}/lint-tools
  [[ ! -x $tools/bin/mypy ]] || return 0
  echo "Installing ruff and mypy with pip, into $tools"
  python3 -m venv "$tools"
  "$tools/bin/pip" install -q --no-compile --disable-pip-version-check ruff==0.16.9 mypy==2.3.0
}

install_actionlint() {
  local prefix=${BUILD:-build}/actionlint
  if has_program actionlint || [[ -x $prefix/bin/actionlint ]]; then return 0; fi
  has_program micromamba || return 1
  echo "Installing actionlint from conda-forge, into $prefix"
  micromamba create -q -y -p "$(realpath -m "$prefix")" --override-channels -c conda-forge actionlint=1.7.12
}

report_cuda() {
  local nvcc
  nvcc=$(PATH=$PATH:${CUDA_HOME:-}/bin:/usr/local/cuda/bin command -v "${NVCC:-nvcc}") || nvcc=
  echo "CUDA toolkit: ${nvcc:-not found, so only the CPU side will be built}"
}

linting=false testing=false
for_build
for goal in "$@"; do
  case $goal in
  *mex*) need octave has_program octave-cli && need octave-dev has_program mkoctfile ;;&
  test-slurm) need slurm-wlm has_program slurmctld && need iproute2 has_program ip ;;&
  test-aarch64) need g++-aarch64-linux-gnu has_program aarch64-linux-gnu-g++ && need qemu-user has_program qemu-aarch64 ;;
  test | test-unit | test-e2e) testing=true ;;&
  test*) for_tests ;;
  lint | format) linting=true && for_lint ;;
  fuzz*) for_clang && need libclang-rt-dev has_package libclang-rt-dev ;;
  esac
done
install_missing
! $linting || install_python_linters
! $linting || install_actionlint || echo "Going on without actionlint, which checks the GitHub example" >&2
! $testing || scripts/test-libraries.sh native "${TEST_LIBRARIES:-build/test-libraries}" ||
  echo "Going on without MKL or BLIS, whose tests will be skipped" >&2
report_cuda
