/* Files that would read as a table, and give the wrong one. */
#ifndef IO_DOUBTS_H
#define IO_DOUBTS_H

#include "io/table/table.h"

/* Refuses a first row that may as well be a header, unless the options have settled that. */
gb_status io_doubt_first_row(const io_table *table);

/* Refuses a line of sizes, pandas' header 0,1,2, and what MATLAB and Octave print that is not one
 * full matrix. The rows must have been counted. */
gb_status io_check_doubts(const io_table *table);

#endif
