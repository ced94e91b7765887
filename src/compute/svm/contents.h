/* A model's arrays on the host. */
#ifndef GB_SVM_CONTENTS_H
#define GB_SVM_CONTENTS_H

#include "gpubench.h"

/* For a model that owns its arrays. Leaves it empty. */
void gb_svm_contents_free(gb_svm_contents *model);

/* The same arrays, under the wider struct. */
gb_svm_contents gb_svm_contents_of(const gb_svm_model *model);

#endif
