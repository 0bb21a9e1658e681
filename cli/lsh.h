/* What came of --algorithm lsh. */
#ifndef KITH_CLI_LSH_H
#define KITH_CLI_LSH_H

#include <kith/kith.h>

/* Tells the measured recall, or why the search is exact. Silent unless LSH was asked for. */
void lsh_tell(const kith_model_info *model);

#endif
