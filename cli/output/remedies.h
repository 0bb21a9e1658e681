/* The library's messages name a cause. The command adds what to do, in terms of its flags. */
#ifndef KITH_CLI_OUTPUT_REMEDIES_H
#define KITH_CLI_OUTPUT_REMEDIES_H

#include "base/message.h"

/* What follows the message, such as " (--label)" or "; give --header no". It may be empty. */
kith_phrase remedy_for(const kith_cause *cause);

#endif
