/* Turning features that hold text into a column of 0 and 1 for each category. */
#ifndef IO_ONE_HOT_H
#define IO_ONE_HOT_H

#include "io/samples.h"

/* How many more columns there are after the change than before. */
size_t io_one_hot_growth(const io_categories *lists, size_t count);

/* Replaces the codes in samples->features. `known` are the training set's categories, by rising
 * feature. One that is not among them gives zeros throughout, and a note. */
gb_status io_expand_categories(const char *source, const io_categories *known, size_t count,
                               gb_precision precision, io_samples *samples);

#endif
