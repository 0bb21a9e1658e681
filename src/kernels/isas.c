/* The instruction sets of this build, and whether the CPU has each. */
#include "kernels/kernels.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <stdatomic.h>

const char kith_isa_names[] = "avx512vnni, avxvnni, avx2 or portable";

/* Every CPU that has these two also has F16C. */
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/* Few compilers know its name yet. A virtual machine is slow to answer, so it is asked once. */
static bool has_avxvnni(void)
{
    enum { UNKNOWN = 0, ASKED = 1, AVX_VNNI = 1 << 4 };
    static atomic_uint features;
    if (features == UNKNOWN) {
        unsigned eax = 0, others;
        (void)__get_cpuid_count(7, 1, &eax, &others, &others, &others);
        features = eax | ASKED;
    }
    return has_avx2() && features & AVX_VNNI;
}

static bool has_avx512vnni(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512vnni") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

const char kith_isa_names[] = "neondot or portable";

static bool has_neondot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#else
const char kith_isa_names[] = "portable";
#endif

static bool always(void)
{
    return true;
}

const kith_isa kith_isas[] = {
#if defined(__x86_64__)
    {"avx512vnni", has_avx512vnni, &kith_kernels_avx512vnni},
    {"avxvnni", has_avxvnni, &kith_kernels_avxvnni},
    {"avx2", has_avx2, &kith_kernels_avx2},
#elif defined(__aarch64__) && defined(__linux__)
    {"neondot", has_neondot, &kith_kernels_neondot},
#endif
    {"portable", always, &kith_kernels_portable},
};
const size_t kith_n_isas = sizeof kith_isas / sizeof *kith_isas;
