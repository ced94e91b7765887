/* Solving one problem of a batch. */
#ifndef GB_SVM_CPU_SOLVE_H
#define GB_SVM_CPU_SOLVE_H

#include "compute/svm/cpu/cache.h"

/* What the problems that one thread solves in turn have in common. */
typedef struct {
    svm_machine machine;
    gb_rows rows;
    const svm_dictionary *dictionary; /* NULL for dense rows */
    gb_svm_solver solver;
    size_t memory_budget;
    size_t
        stated_budget; /* the caller's or the usual one, whatever the threads and the free memory */
    svm_cache_memory cache_memory;
} svm_setting;

/* Writes the coefficients, and `solution` and `converged` in the report. */
gb_status gb_svm_solve_problem(svm_setting *setting, const gb_svm_problem *problem,
                               gb_svm_report *report);

/* The same for a handful of rows. False when it leaves the problem to the function above. */
bool gb_svm_solve_tiny(const gb_rows *rows, const gb_svm_problem *problem, gb_svm_report *report);

#endif
