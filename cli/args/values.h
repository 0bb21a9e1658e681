/* The values of options. */
#ifndef KITH_CLI_ARGS_VALUES_H
#define KITH_CLI_ARGS_VALUES_H

#include "args/options.h"
#include "output/log.h"

/* Stores `text` in the option's field, or refuses it and says what the option takes. */
exit_code value_parse(const option_spec *option, const char *text, settings *asked);

/* Likewise for a list of values, in which counts may be ranges: 1-9, or 1:29:2 with a step. */
exit_code value_parse_list(const option_spec *option, const char *text, settings *asked);

#endif
