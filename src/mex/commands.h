/* What gbmex can be asked to do. gateway.c checks the argument counts first. */
#ifndef MEX_COMMANDS_H
#define MEX_COMMANDS_H

#include "mex/call.h"

typedef gb_status mex_command(mex_call *call);

mex_command command_select, command_describe;                              /* session.c */
mex_command command_upload, command_gather, command_inspect, command_free; /* resident.c */
mex_command command_mtimes, command_split_mtimes;                          /* arithmetic.c */
mex_command command_plus, command_solve;
mex_command command_assemble, command_reduce;                     /* elements.c */
mex_command command_operator;                                     /* operators.c */
mex_command command_fft, command_ifft, command_transform;         /* fourier.c */
mex_command command_svm_train, command_svm_predict;               /* svm.c */
mex_command command_svm_fit, command_svm_tune, command_svm_apply; /* svm_model.c */

#endif
