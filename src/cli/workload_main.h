/* The command that each workload gets: gpubench matmul, gpubench fft and so on. */
#ifndef CLI_WORKLOAD_MAIN_H
#define CLI_WORKLOAD_MAIN_H

#include "cli/command.h"
#include "harness/workload.h"

int workload_main(const workload *kind, int count, char **words);

/* For a command whose one operand is a workload. NULL comes with the message set. */
const workload *workload_operand(int operand_count, char **operands);

#endif
