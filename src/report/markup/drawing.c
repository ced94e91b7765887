#include "report/markup/drawing.h"

#include "report/markup/escape.h"

#include <stdlib.h>

bool drawing_open(drawing *svg, document *page, int width, int height) {
    *svg = (drawing){.page = page};
    svg->out = open_memstream(&svg->text, &svg->length);
    page->out_of_memory |= !svg->out;
    if (svg->out)
        fprintf(svg->out,
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' "
                "font-family='sans-serif' font-size='12'>",
                width, height);
    return svg->out != NULL;
}

void drawing_put_text(const drawing *svg, double x, double y, const char *anchor,
                      const char *colour, const char *text) {
    fprintf(svg->out, "<text x='%.0f' y='%.0f' text-anchor='%s' fill='%s'>", x, y, anchor, colour);
    put_html(svg->out, text);
    fputs("</text>", svg->out);
}

const char *drawing_close(drawing *svg) {
    fputs("</svg>", svg->out);
    svg->page->out_of_memory |= fclose(svg->out) != 0;
    const char *kept = svg->page->out_of_memory ? "" : document_format(svg->page, "%s", svg->text);
    free(svg->text);
    return kept;
}
