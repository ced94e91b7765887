/* What the SVM's functions share. All memory here lasts until the call ends. */
#ifndef MEX_SVM_ARGUMENTS_H
#define MEX_SVM_ARGUMENTS_H

#include "mex/call.h"

/* A full or sparse matrix with a sample in each row. */
gb_status read_samples(const mxArray *value, const char *name, gb_rows *samples);
/* One finite value for each row of the matrix called `rows_name`. */
gb_status read_column(const mxArray *value, const char *name, const char *rows_name, size_t rows,
                      double **column);
gb_status allocate_doubles(size_t count, double **values);

gb_status create_matrix(gb_precision precision, size_t rows, size_t columns, mxArray **value,
                        void **values);
/* The listed rows, in the storage and precision of the samples. */
gb_status give_vectors(const gb_rows *samples, const uint32_t *listed, size_t count,
                       mxArray **value);

typedef gb_status svm_work(gb_device *device, void *job);

/* On the session's device, or on the CPU if that is a card too old for the SVM. */
gb_status run_where_possible(svm_work *work, void *job);

#endif
