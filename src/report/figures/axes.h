/* The ranges and tics of a figure's axes, whose labels never touch. */
#ifndef REPORT_AXES_H
#define REPORT_AXES_H

#include "report/figures/plot.h"

/* Of the horizontal axis, for one digit of a label, in the narrowest of the figure's formats. */
static const double DIGIT_SHARE = 0.022;

/* On a log axis the sizes themselves are the tics, less those that would touch a larger one's. */
void axes_write_sizes(FILE *out, const plot *graph);

/* The vertical axis, with a margin around the values. */
void axes_write_log(FILE *out, double lowest, double highest, bool of_speedups);

#endif
