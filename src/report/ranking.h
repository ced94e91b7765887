/* Several nodes' or cards' runs, from the fastest to the slowest. */
#ifndef REPORT_RANKING_H
#define REPORT_RANKING_H

#include "report/outline.h"

/* Adds nothing unless the runs look like a fleet: not just two of one machine, nor all unlike. */
void add_fleet_ranking(document *page, const outline *all);

/* The ranking alone, of any runs. */
gb_status report_write_fleet(FILE *out, const report_input *input);

#endif
