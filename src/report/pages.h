/* The body of each kind of page. */
#ifndef KITH_REPORT_PAGES_H
#define KITH_REPORT_PAGES_H

#include "report/page.h"

void kith_write_eval_page(kith_page *page, const kith_evaluation *evaluation);
void kith_write_tune_page(kith_page *page, const kith_tuning *tuning);
void kith_write_explain_page(kith_page *page, const kith_explanation *why);
void kith_write_audit_page(kith_page *page, const kith_audit *audit);
void kith_write_shrink_page(kith_page *page, const kith_size_table *table);

/* Has an evaluation explain the worst mistakes, as its page shows them. */
void kith_ask_for_mistakes(kith_evaluate_options *options, bool are_images);

#endif
