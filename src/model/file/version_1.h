#ifndef KITH_MODEL_FILE_VERSION_1_H
#define KITH_MODEL_FILE_VERSION_1_H

#include "model/model.h"

/* Fills in an empty model from the body of a file of version 1, ready for kith_model_assemble. */
kith_status kith_read_version_1(kith_reader body, const char *source, kith_model *model,
                                kith_error *error);

#endif
