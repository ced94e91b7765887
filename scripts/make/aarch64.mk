# make setup test-aarch64: cross-compiles the CPU side, and runs its unit tests under qemu-user.

ARM_ROOT := $(abspath $(BUILD))/aarch64-libraries
ARM_LIB := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
ARM_PATH := $(ARM_LIB):$(ARM_LIB)/openblas-pthread

.PHONY: test-aarch64
test-aarch64:
	@scripts/test-libraries.sh arm64 $(ARM_ROOT)
	@PKG_CONFIG_PATH= PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) PKG_CONFIG_LIBDIR=$(ARM_LIB)/pkgconfig:$(ARM_LIB)/openblas-pthread/pkgconfig \
	  $(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 CUDA=no TEST_LIBRARIES=$(ARM_ROOT) \
	  CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ AR=aarch64-linux-gnu-ar \
	  CPPFLAGS='-idirafter $(ARM_ROOT)/usr/include' LDFLAGS='-L$(ARM_LIB) -Wl,-rpath-link,$(ARM_PATH)' \
	  TEST_WRAPPER='env -u GPUBENCH_REQUIRE_LIBRARIES GPUBENCH_EMULATED=1 qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(ARM_PATH)' \
	  all test-unit
