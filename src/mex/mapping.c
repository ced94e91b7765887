#include "mex/mapping.h"

#include "mex/resident.h"
#include "mex/session.h"

gb_planes planes_of(const array *values) {
    gb_planes planes = {.storage = values->is_logical            ? GB_STORED_BOOL
                                   : values->precision == GB_F64 ? GB_STORED_DOUBLE
                                                                 : GB_STORED_FLOAT,
                        .is_complex = values->is_complex};
    if (values->where == GB_DEVICE) {
        planes.real = values->planes[REAL];
        planes.imaginary = values->planes[IMAGINARY];
        return planes;
    }
    planes.constant.re = values->is_logical
                             ? *(const mxLogical *)values->planes[REAL]
                             : gb_element(values->planes[REAL], values->precision, 0);
    if (values->is_complex)
        planes.constant.im = gb_element(values->planes[IMAGINARY], values->precision, 0);
    return planes;
}

gb_status has_imaginary_part(const array *values, bool *found) {
    gb_mapping search = {.operation = GB_MAP_COPY,
                         .a = {planes_of(values).storage, .real = values->planes[IMAGINARY]}};
    GB_TRY(gb_map_along(&search, (gb_map_dimension){array_count(values), .stride.a = 1}));
    return gb_map(session_device(), &search, found);
}

gb_status convert_on_card(array *values, gb_precision precision) {
    if (values->precision == precision && !values->is_logical)
        return GB_OK;
    gb_mapping job = {GB_MAP_COPY, .a = planes_of(values)};
    values->precision = precision;
    values->is_logical = false;
    GB_TRY(array_reserve(values));
    job.out = planes_of(values);
    GB_TRY(
        gb_map_along(&job, (gb_map_dimension){array_count(values), .stride = {.a = 1, .out = 1}}));
    return gb_map(session_device(), &job, &(bool){false});
}
