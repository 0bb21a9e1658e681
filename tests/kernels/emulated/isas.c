/* In place of src/kernels/isas.c: a CPU that has every x86 instruction set. */
#include "kernels/kernels.h"

static bool always(void)
{
    return true;
}

const char kith_isa_names[] = "avx512vnni, avxvnni, avx2 or portable";

const kith_isa kith_isas[] = {
    {"avx512vnni", always, &kith_kernels_avx512vnni},
    {"avxvnni", always, &kith_kernels_avxvnni},
    {"avx2", always, &kith_kernels_avx2},
    {"portable", always, &kith_kernels_portable},
};
const size_t kith_n_isas = sizeof kith_isas / sizeof *kith_isas;
