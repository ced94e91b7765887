/* An SVG drawing that is written here and not by gnuplot, which the machine may lack. */
#ifndef REPORT_DRAWING_H
#define REPORT_DRAWING_H

#include "report/markup/document.h"

/* It points into itself while it is open. */
typedef struct {
    FILE *out;
    document *page;
    char *text;
    size_t length;
} drawing;

/* False if memory ran out, which the page remembers. Sizes are in pixels. */
bool drawing_open(drawing *svg, document *page, int width, int height);
void drawing_put_text(const drawing *svg, double x, double y, const char *anchor,
                      const char *colour, const char *text);
/* Gives the drawing, which lives as long as the page. */
const char *drawing_close(drawing *svg);

#endif
