#include "kernels/kernels.h"

#include "base/error.h"

#include <stdlib.h>

#if defined(__x86_64__)
#define ISA_NAMES "avx512vnni, avx2 or portable"

/* Every CPU that has these two also has F16C. */
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512vnni(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512vnni") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#elif defined(__aarch64__) && defined(__linux__)
#define ISA_NAMES "neondot or portable"
#include <sys/auxv.h>

static bool has_neondot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#else
#define ISA_NAMES "portable"
#endif

static bool always(void)
{
    return true;
}

const kith_isa kith_isas[] = {
#if defined(__x86_64__)
    {"avx512vnni", has_avx512vnni, &kith_kernels_avx512vnni},
    {"avx2", has_avx2, &kith_kernels_avx2},
#elif defined(__aarch64__) && defined(__linux__)
    {"neondot", has_neondot, &kith_kernels_neondot},
#endif
    {"portable", always, &kith_kernels_portable},
};
const size_t kith_n_isas = sizeof kith_isas / sizeof *kith_isas;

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
    return kith_fail(error, KITH_ERR_ARGUMENT, "%s is '%s': choose " ISA_NAMES, source, name);
}
