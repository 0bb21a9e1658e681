/* Prints how many float32 and 8-bit multiply-adds a second one core can do in registers, with the
 * instruction set that Kith would choose. */
#include "base/parallel.h"
#include "kernels/kernels.h"

#include <stdio.h>

enum { N_STEPS = 20000000, N_CHAINS = 12, N_TRIES = 5 };

/* Each step is twelve independent chains, which is enough to hide the latency. */
#define CHAINS(step) ".irp r,4,5,6,7,8,9,10,11,12,13,14,15\n" step "\n.endr\n"

#if defined(__x86_64__)
#define RUN(step)                                                                                  \
    __asm__ volatile("vzeroall\n1:\n" CHAINS(step) "dec %0\njnz 1b\nvzeroupper"                    \
                     : "+r"(n)                                                                     \
                     :                                                                             \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",     \
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc")
#elif defined(__aarch64__)
#define RUN(step)                                                                                  \
    __asm__ volatile(".arch armv8.2-a+dotprod\n1:\n" CHAINS(step) "subs %0, %0, 1\nb.ne 1b"        \
                     : "+r"(n)                                                                     \
                     :                                                                             \
                     : "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14",      \
                       "v15", "cc")
#endif

/* Returns the multiply-adds in one step of one chain, or 0 for a set with no such instruction. */
static int run(const char *isa, bool is_8_bit)
{
    long n = N_STEPS;
#if defined(__x86_64__)
    if (strcmp(isa, "avx512vnni") == 0) {
        if (is_8_bit)
            RUN("vpdpbusd %%zmm0, %%zmm1, %%zmm\\r");
        else
            RUN("vfmadd231ps %%zmm0, %%zmm1, %%zmm\\r");
        return is_8_bit ? 64 : 16;
    }
    if (strcmp(isa, "avxvnni") == 0 && is_8_bit) {
        RUN("%{vex%} vpdpbusd %%ymm0, %%ymm1, %%ymm\\r");
        return 32;
    }
    if (strcmp(isa, "avxvnni") == 0 || strcmp(isa, "avx2") == 0) {
        if (is_8_bit)
            RUN("vpmaddubsw %%ymm0, %%ymm1, %%ymm2\nvpaddw %%ymm2, %%ymm\\r, %%ymm\\r");
        else
            RUN("vfmadd231ps %%ymm0, %%ymm1, %%ymm\\r");
        return is_8_bit ? 32 : 8;
    }
#elif defined(__aarch64__)
    if (strcmp(isa, "neondot") == 0) {
        if (is_8_bit)
            RUN("sdot v\\r\\().4s, v0.16b, v1.16b");
        else
            RUN("fmla v\\r\\().4s, v0.4s, v1.4s");
        return is_8_bit ? 16 : 4;
    }
#endif
    return 0;
}

static double best_rate(const char *isa, bool is_8_bit)
{
    double best = 0;
    for (int i = 0; i < N_TRIES; i++) {
        double start = kith_seconds_now();
        double n_done = (double)run(isa, is_8_bit) * N_STEPS * N_CHAINS;
        double rate = n_done / (kith_seconds_now() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

int main(void)
{
    const kith_isa *isa;
    kith_error error;
    if (kith_isa_select(NULL, &isa, &error) != KITH_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g ", best_rate(isa->name, false));
    printf("%g\n", best_rate(isa->name, true));
    return 0;
}
