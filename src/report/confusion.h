/* The confusion matrix as a heat map, beside the commonest mistakes. */
#ifndef KITH_CLI_REPORT_CONFUSION_H
#define KITH_CLI_REPORT_CONFUSION_H

#include "scores.h"

/* Writes a whole section. */
void confusion_write(output *out, const scores *result);

#endif
