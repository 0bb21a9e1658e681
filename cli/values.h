/* The values of options. */
#ifndef KITH_CLI_VALUES_H
#define KITH_CLI_VALUES_H

#include "options.h"
#include "tell.h"

/* Stores `text` in the option's field, or refuses it and says what the option takes. */
exit_code value_parse(const option_spec *option, const char *text, settings *asked);

#endif
