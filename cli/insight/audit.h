/* An audit's findings, in words or as JSON. */
#ifndef KITH_CLI_AUDIT_H
#define KITH_CLI_AUDIT_H

#include "output.h"

typedef struct {
    kith_audit found;
    kith_model_options model;
    kith_dataset_info dataset;
    kith_shrinkage shrinkage;
} audited;

void audit_write_text(const audited *self, output *out);
void audit_write_json(const audited *self, output *out);

#endif
