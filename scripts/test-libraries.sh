#!/usr/bin/env bash
# Unpacks libraries that only tests use into a folder, so that the system and its runs are unchanged.
# Usage: test-libraries.sh native FOLDER     Debian's BLIS and, on x86-64, Intel's MKL
#        test-libraries.sh arm64 FOLDER      Debian's arm64 builds of what the unit tests need
set -euo pipefail
folder=$(realpath -m "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# unpack ARCHITECTURE PACKAGE...: with package lists of its own, so it needs no root.
unpack() {
  local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Dir::State::Status=/dev/null)
  mkdir -p "$work/lists/partial" "$work/cache"
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" download "${@:2}")
  for package in "$work"/*.deb; do dpkg -x "$package" "$work/root"; done
}

case $1 in
native)
  if [[ ! -e $folder/lib/libmkl_rt.so.3 && $(uname -m) == x86_64 ]]; then
    echo "Installing MKL with pip, into $folder"
    python3 -m venv "$folder"
    "$folder/bin/pip" install -q --disable-pip-version-check --no-deps mkl==2026.2.2
  fi
  if [[ ! -e $folder/lib/libblis.so.4 ]]; then
    echo "Unpacking BLIS into $folder"
    unpack "$(dpkg --print-architecture)" libblis4-openmp
    install -D -t "$folder/lib" "$work"/root/usr/lib/*/blis-openmp/libblis.so.4
  fi
  ;;
arm64)
  if [[ ! -e $folder/usr ]]; then
    echo "Unpacking arm64 libraries into $folder"
    unpack arm64 libopenblas0-pthread libopenblas-pthread-dev libgfortran5 libfftw3-{dev,single3,double3} \
      libcjson{1,-dev} libcmocka{0,-dev}
    mkdir -p "$folder"
    mv "$work/root/usr" "$folder"
  fi
  ;;
esac
