/* What is read from the machine: control groups, library kernels and load. */
#include "base/cgroup.h"
#include "base/cpu_name.h"
#include "base/files.h"
#include "harness/workloads.h"
#include "machine/audit.h"
#include "machine/nvml.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <libgen.h>
#include <math.h>

static void put(const char *name, const char *text) {
    assert_ok(io_make_folders(dirname((char *)scratch_path(name))));
    scratch_text(name, text);
}

static void the_tightest_version_2_limit_counts(void **state) {
    (void)state;
    put("v2/proc/self/cgroup", "0::/job/step\n");
    put("v2/sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    put("v2/sys/fs/cgroup/job/memory.max", "1000\n");
    put("v2/sys/fs/cgroup/job/memory.current", "300\n");
    put("v2/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    put("v2/sys/fs/cgroup/job/step/memory.max", "max\n");
    assert_true(gb_cgroup_cpu_quota(scratch_path("v2")) == 2.5);
    assert_true(gb_cgroup_available_memory(scratch_path("v2")) == 700);
}

static void version_1_limits_count(void **state) {
    (void)state;
    put("v1/proc/self/cgroup", "4:memory:/box\n3:cpu,cpuacct:/box\n");
    put("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("v1/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_true(isinf(gb_cgroup_cpu_quota(scratch_path("v1"))));
    put("v1/sys/fs/cgroup/cpu/box/cpu.cfs_quota_us", "300000\n");
    put("v1/sys/fs/cgroup/cpu/box/cpu.cfs_period_us", "100000\n");
    put("v1/sys/fs/cgroup/memory/box/memory.limit_in_bytes", "5000\n");
    put("v1/sys/fs/cgroup/memory/box/memory.usage_in_bytes", "1000\n");
    assert_true(gb_cgroup_cpu_quota(scratch_path("v1")) == 3);
    assert_true(gb_cgroup_available_memory(scratch_path("v1")) == 4000);
}

static const char *name_from(const char *cpuinfo) {
    static char name[GB_CPU_NAME_SIZE];
    put("named/proc/cpuinfo", cpuinfo);
    gb_cpu_name(scratch_path("named"), name);
    return name;
}

static void cpus_of_every_kind_are_told_apart(void **state) {
    (void)state;
    assert_string_equal(name_from("cpu family\t: 6\nmodel\t\t: 1\nmodel name\t: Xeon 9\n"),
                        "Xeon 9");
    assert_string_equal(name_from("CPU implementer\t: 0x41\nCPU part\t: 0xd05\n\n"
                                  "CPU implementer\t: 0x41\nCPU part\t: 0xd05\n\n"
                                  "CPU implementer\t: 0x41\nCPU part\t: 0xd0b\n"),
                        "Arm implementer 0x41 part 0xd05 + Arm implementer 0x41 part 0xd0b");
    assert_string_equal(name_from("model name\t: ARMv8 Processor rev 1 (v8l)\n"
                                  "CPU implementer\t: 0x4e\nCPU part\t: 0x004\n"),
                        "Arm implementer 0x4e part 0x004");
    assert_string_equal(name_from("processor\t: 0\ncpu\t\t: POWER9\n"), "POWER9");
    assert_string_equal(name_from(""), "unknown CPU");
}

static void only_load_on_our_share_of_the_cores_counts(void **state) {
    (void)state;
    load_reading before = {10, 100, 5, 16}, after = {12, 116, 13, 16};
    assert_true(cores_taken(before, after, 16) == 4);
    assert_true(cores_taken(before, after, 4) < 0);
}

static const char *audit_cpu(double gflops, double spread, double trial) {
    static char codes[128];
    results run = {0};
    auditor audit = {.run = &run, .core_rate = 100.0 / gb_usable_cores()};
    audited_case asked = {.near_peak = true};
    case_result measured = {.id = "case"};
    timing_result cpu = timing_blank(TIMING_CPU, STATUS_OK),
                  gpu = timing_blank(TIMING_GPU, STATUS_ABSENT);
    cpu.seconds = (estimate){1, 1 - spread, 1 + spread};
    cpu.gflops = gflops;
    gpu.speedup.value = 2;
    assert_ok(figures_add(&run, &cpu.thread_trials, "1", trial));
    assert_ok(case_put_timing(&run, &measured, &cpu));
    assert_ok(case_put_timing(&run, &measured, &gpu));
    assert_ok(audit_case(&audit, &asked, &measured));
    snprintf(codes, sizeof codes, "%s", run.warning_count ? run.warnings[0].code : "");
    results_free(&run);
    return codes;
}

static void a_clean_case_has_no_warning_and_a_doubtful_one_has(void **state) {
    (void)state;
    assert_string_equal(audit_cpu(80, 0.02, 0.9), "");
    assert_string_equal(audit_cpu(15, 0.02, 1), "cpu-rate");
    assert_string_equal(audit_cpu(80, 0.3, 1), "wide-interval");
    assert_string_equal(audit_cpu(80, 0.02, 0.7), "cpu-drift");
}

static void a_geforce_at_its_rated_clock_is_not_throttled(void **state) {
    (void)state;
    card_state at_power_limit = {.clock_mhz = 2400, .max_clock_mhz = 3105, .throttle_reasons = 4};
    assert_null(throttle_cause(&at_power_limit, &(unsigned){2520}));
    at_power_limit.clock_mhz = 1900;
    assert_string_equal(throttle_cause(&at_power_limit, &(unsigned){2520}), "its power limit");
}

static void a_cards_lanes_are_its_own_and_not_its_slots(void **state) {
    (void)state;
    put("pci/sys/bus/pci/devices/0000:3b:00.0/max_link_width", "16\n");
    put("pci/sys/bus/pci/devices/0000:00:04.0/max_link_width", "255\n");
    assert_int_equal(card_lanes(scratch_path("pci"), "0000:3B:00.0"), 16);
    assert_int_equal(card_lanes(scratch_path("pci"), "0000:00:04.0"), 0);
    assert_int_equal(card_lanes(scratch_path("pci"), "0000:01:00.0"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_version_2_limit_counts),
        cmocka_unit_test(version_1_limits_count),
        cmocka_unit_test(cpus_of_every_kind_are_told_apart),
        cmocka_unit_test(only_load_on_our_share_of_the_cores_counts),
        cmocka_unit_test(a_clean_case_has_no_warning_and_a_doubtful_one_has),
        cmocka_unit_test(a_geforce_at_its_rated_clock_is_not_throttled),
        cmocka_unit_test(a_cards_lanes_are_its_own_and_not_its_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
