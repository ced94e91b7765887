#include "tests/support/backend_tests.h"

#include "compute/device/device.h"

void expect_measuring_leaves_data_alone(gb_device *device) {
    const char text[] = "still here";
    char *memory = NULL, back[sizeof text] = "";
    assert_ok(gb_allocate(device, GB_DEVICE, 2 * sizeof text, (void **)&memory));
    assert_ok(gb_upload(device, memory, text, sizeof text));
    assert_ok(GB_CALL(device, copy, GB_WITHIN, false, memory + sizeof text, memory, sizeof text));
    assert_ok(GB_CALL(device, evict_caches));
    double bytes = 0;
    assert_ok(GB_CALL(device, exercise, GB_MEMORY, GB_F32, &bytes));
    assert_true(bytes >= 1 << 20);
    for (gb_precision precision = GB_F32; precision <= GB_SPLIT32; precision++) {
        double operations = 0;
        assert_ok(GB_CALL(device, exercise, GB_ARITHMETIC, precision, &operations));
        assert_true(operations >= 1e6);
    }
    assert_ok(gb_trim(device));
    assert_ok(gb_download(device, back, memory + sizeof text, sizeof text));
    assert_string_equal(back, text);
    assert_ok(gb_free(device, GB_DEVICE, memory));
}
