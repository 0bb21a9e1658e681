#include "base/fold.h"

#include <utf8proc.h>

char *kith_host_fold(const char *text)
{
    return (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
}
