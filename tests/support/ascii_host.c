/* Without the readers the library has no host to fold Unicode. A test that needs one has its own.
 */
#include "base/fold.h"

#include <stdlib.h>

__attribute__((weak)) char *kith_host_fold(const char *text)
{
    (void)text;
    abort();
}
