#include "kernels/kernels.h"

#include "base/error.h"

#include <stdlib.h>

kith_status kith_isa_select(const char *name, const kith_isa **isa, kith_error *error)
{
    const char *source = name ? "the instruction set" : "KITH_ISA";
    if (!name)
        name = getenv("KITH_ISA");
    bool is_allowed = !name || !*name;
    for (size_t i = 0; i < kith_n_isas; i++) {
        is_allowed = is_allowed || strcmp(name, kith_isas[i].name) == 0;
        if (is_allowed && kith_isas[i].is_supported()) {
            *isa = &kith_isas[i];
            return KITH_OK;
        }
    }
    return kith_fail(error, KITH_ERR_ARGUMENT, "%s is '%s': choose %s", source, name,
                     kith_isa_names);
}
