#include "io/table_options.h"

#include <stddef.h>

static const char *const header_choices[] = {"auto", "yes", "no", NULL};

#define FIELD(name) .offset = offsetof(io_table_options, name)

const option io_table_option_rows[] = {
    {"column", 0, OPTION_TEXT, FIELD(columns), .in_id = true, .value_name = "COLUMNS",
     .help = "a table's columns to read, by name or number; a signal has one, or REAL,IMAGINARY"},
    {"skip", 0, OPTION_WHOLE, FIELD(skip), .value_name = "N",
     .help = "pass over the first N lines of each input file"},
    {"header", 0, OPTION_CHOICE, FIELD(header), .initial = "auto", .choices = header_choices,
     .help = "whether a table's first line, after --skip, names its columns"},
    {"separator", 0, OPTION_TEXT, FIELD(separator), .value_name = "C",
     .help = "what stands between a table's cells: a character, tab, space or none"},
    {0},
};
