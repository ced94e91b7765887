#include "io/table/shape.h"

io_shape io_shape_of(io_span line, char separator) {
    io_shape shape = {.first.text = {line.begin, line.begin}};
    io_cells cells = io_split(line, separator);
    for (io_cell cell; io_next_cell(&cells, &cell); shape.cells++) {
        io_cell_kind kind = io_kind_of(cell.text);
        uint64_t bit = shape.cells < IO_SHAPE_CELLS ? UINT64_C(1) << shape.cells : 0;
        if (kind == IO_CELL_EMPTY)
            continue;
        if (shape.filled++ == 0) {
            shape.margin = shape.cells;
            shape.first = cell;
            shape.starts_as_number = kind != IO_CELL_WORD || io_is_digit(*cell.text.begin);
        }
        shape.counts_from_zero = (shape.filled == 1 || shape.counts_from_zero) &&
                                 io_count_in(cell.text) == shape.filled - 1;
        shape.width = shape.cells + 1;
        shape.words += kind == IO_CELL_WORD;
        shape.numbers += io_is_numeric(kind);
        shape.number_bits |= io_is_numeric(kind) ? bit : 0;
        for (const char *c = cell.text.begin; kind == IO_CELL_WORD && c < cell.text.end; c++)
            shape.letter_bits |= io_is_letter(*c) || io_is_one_of(*c, "([%") ? bit : 0;
    }
    return shape;
}
