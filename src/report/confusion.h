/* The confusion matrix as a heat map, beside the commonest mistakes. */
#ifndef KITH_REPORT_CONFUSION_H
#define KITH_REPORT_CONFUSION_H

#include "report/page.h"

/* Writes a whole section. */
void kith_confusion_write(kith_page *page, const kith_evaluation *result);

#endif
