#!/bin/bash
# Prints libgpubench's pkg-config file. Usage: pkg-config.sh PREFIX VERSION
set -euo pipefail

# The loader does not search a private prefix, so programs are told where the library is.
run_path=" -Wl,-rpath,\${libdir}"
[[ $1 != /usr ]] || run_path=

cat <<END
prefix=${1// /\\ }
libdir=\${prefix}/lib
includedir=\${prefix}/include

Name: gpubench
Description: Matrix products, FFTs and SVMs on the CPU or a CUDA card
Version: $2
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path -lgpubench
END
