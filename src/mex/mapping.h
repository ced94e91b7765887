/* Arrays as the card's element-wise kernel sees them. */
#ifndef MEX_MAPPING_H
#define MEX_MAPPING_H

#include "compute/elements/elements.h"
#include "mex/array.h"

/* Of a resident array, or of one number of the host's. */
gb_planes planes_of(const array *values);

gb_status has_imaginary_part(const array *values, bool *found);
/* Makes a resident array one of numbers in that precision, for the length of this call. */
gb_status convert_on_card(array *values, gb_precision precision);

#endif
