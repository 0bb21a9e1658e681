/* What `kith info` prints. */
#ifndef KITH_CLI_DESCRIPTION_H
#define KITH_CLI_DESCRIPTION_H

#include "output.h"

typedef struct {
    const kith_table *table;
    const kith_dataset *dataset; /* NULL if the columns could not be given roles */
    const kith_snapshot *model;  /* NULL for a data file */
} description;

description description_of_model(const kith_snapshot *model);

void description_write_text(description self, output *out);
void description_write_json(description self, output *out);

#endif
