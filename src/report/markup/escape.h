/* Writing UTF-8 text so that it stays text. Each of these takes NULL for "", and writes a space for
 * a character that would break a line, steer a terminal or reverse the text around it. */
#ifndef REPORT_ESCAPE_H
#define REPORT_ESCAPE_H

#include <stdio.h>

void put_plain(FILE *out, const char *text);
/* Also for XML, and for the values of attributes. */
void put_html(FILE *out, const char *text);
/* In a sentence or a table's cell. */
void put_markdown(FILE *out, const char *text);
/* What pdflatex has no glyph for becomes [U+4E2D]. */
void put_latex(FILE *out, const char *text);
/* One field, which a spreadsheet will not take for a formula. */
void put_csv(FILE *out, const char *text);
/* A string with its quotes, for a terminal that is set to noenhanced. */
void put_gnuplot(FILE *out, const char *text);
/* The same for a tic's label, in which gnuplot would expand a %. */
void put_gnuplot_format(FILE *out, const char *text);

/* In characters, not bytes. */
size_t text_width(const char *text);

#endif
