/* The instruction sets of this build, and whether the CPU has each. */
#include "kernels/kernels.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <stdatomic.h>

const char kith_isa_names[] = "avx512vnni, avxvnni, avx2 or portable";

enum { ASKED = 1, AVX2 = 2, AVX_VNNI = 4, AVX512_VNNI = 8 };

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* An instruction set also needs the system to save its registers, which XCR0 tells. */
static unsigned ask_cpu(void)
{
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6, VEX_VNNI_BIT = 1 << 4 };
    unsigned basic = 0, leaf_7_b = 0, leaf_7_c = 0, leaf_7_1 = 0, n_subleaves = 0, saved, other;
    (void)__get_cpuid(1, &other, &other, &basic, &other);
    (void)__get_cpuid_count(7, 0, &n_subleaves, &leaf_7_b, &leaf_7_c, &other);
    if (n_subleaves >= 1)
        (void)__get_cpuid_count(7, 1, &leaf_7_1, &other, &other, &other);
    if (!has_all(basic, bit_OSXSAVE | bit_FMA | bit_F16C) || !has_all(leaf_7_b, bit_AVX2))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(other) : "c"(0));
    if (!has_all(saved, YMM_STATE))
        return 0;
    const bool has_avx512 =
        has_all(saved, ZMM_STATE) && has_all(leaf_7_c, bit_AVX512VNNI) &&
        has_all(leaf_7_b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    return AVX2 | (has_all(leaf_7_1, VEX_VNNI_BIT) ? AVX_VNNI : 0) | (has_avx512 ? AVX512_VNNI : 0);
}

/* A virtual machine is slow to answer, so it is asked once. */
static bool has(unsigned feature)
{
    static atomic_uint features;
    if (!features)
        features = ask_cpu() | ASKED;
    return features & feature;
}

static bool has_avx2(void)
{
    return has(AVX2);
}

static bool has_avxvnni(void)
{
    return has(AVX_VNNI);
}

static bool has_avx512vnni(void)
{
    return has(AVX512_VNNI);
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

const char kith_isa_names[] = "neondot or portable";

static bool has_neondot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#elif defined(__aarch64__) && defined(__APPLE__)
const char kith_isa_names[] = "neondot or portable";
#define has_neondot always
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
#elif defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))
    {"neondot", has_neondot, &kith_kernels_neondot},
#endif
    {"portable", always, &kith_kernels_portable},
};
const size_t kith_n_isas = sizeof kith_isas / sizeof *kith_isas;
