/* Which of a table's columns are a signal, and which its time axis. The results are as from
 * io_read_signal(). */
#ifndef IO_SIGNAL_H
#define IO_SIGNAL_H

#include "io/table/table.h"

gb_status io_read_signal_table(io_table *table, gb_precision precision, io_matrix *signal);

/* Gives roles to the columns of a matrix of doubles. `list` is the value of --column, or NULL. */
gb_status io_choose_signal(io_columns *columns, const io_matrix *all, const char *list);

#endif
