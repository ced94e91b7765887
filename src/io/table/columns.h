/* Which of a table's columns are features, and which is the label. */
#ifndef IO_COLUMNS_H
#define IO_COLUMNS_H

#include "io/samples.h"
#include "io/table/table.h"

#include <stdint.h>

#define IO_NO_COLUMN SIZE_MAX

typedef struct {
    size_t label;    /* a cell's position, or IO_NO_COLUMN */
    size_t features; /* how many */
    size_t *places;  /* where each goes, when they were picked by name; else NULL. free() it. */
} io_columns;

/* Sets table->roles. */
gb_status io_choose_columns(io_table *table, const io_samples_options *options, io_columns *chosen);

/* The position that a number from 1, or "last", stands for among `width`; or IO_NO_COLUMN. */
size_t io_numbered_column(io_span choice, size_t width);

#endif
