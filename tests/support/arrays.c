#include "tests/support/arrays.h"

#include "base/host.h"

gb_location location_of(test_place place) {
    return place == ON_CARD ? GB_DEVICE : GB_HOST;
}

test_array make_array(gb_device *device, test_place place, gb_precision precision, size_t count,
                      size_t misalignment, uint64_t *seed) {
    size_t element = gb_element_size(precision);
    test_array array = {device, place, count * element, GUARD + misalignment * element, 0, 0, 0};
    size_t total = array.offset + array.bytes + GUARD;
    char *image = memset(test_allocate(total, 1), POISON, total);
    array.host = seed ? test_random_array(seed, precision, count) : test_allocate(count, element);
    if (seed)
        memcpy(image + array.offset, array.host, array.bytes);
    if (place == IN_PAGEABLE) {
        array.block = image;
    } else {
        assert_ok(gb_allocate(device, location_of(place), total, (void **)&array.block));
        if (place == ON_CARD)
            assert_ok(gb_upload(device, array.block, image, total));
        else
            memcpy(array.block, image, total);
        free(image);
    }
    array.data = array.block + array.offset;
    return array;
}

void fetch(test_array *array) {
    size_t total = array->offset + array->bytes + GUARD;
    unsigned char *image = test_allocate(total, 1);
    if (array->place == ON_CARD)
        assert_ok(gb_download(array->device, image, array->block, total));
    else
        memcpy(image, array->block, total);
    for (size_t i = 0; i < GUARD; i++)
        require(image[array->offset - 1 - i] == POISON && image[total - 1 - i] == POISON,
                "written outside the output");
    memcpy(array->host, image + array->offset, array->bytes);
    free(image);
}

void release(test_array *array) {
    free(array->host);
    if (array->place == IN_PAGEABLE)
        free(array->block);
    else
        assert_ok(gb_free(array->device, location_of(array->place), array->block));
}

void send_array(const test_array *array) {
    if (array->place == ON_CARD)
        assert_ok(gb_upload(array->device, array->data, array->host, array->bytes));
    else
        memcpy(array->data, array->host, array->bytes);
}
