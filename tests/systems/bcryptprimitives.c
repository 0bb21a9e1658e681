/* Polars calls this function of Windows 10, which Wine 8 lacks. */
#include <stddef.h>

unsigned char SystemFunction036(void *bytes, unsigned long n_bytes); /* RtlGenRandom */

__declspec(dllexport) int ProcessPrng(void *bytes, size_t n_bytes)
{
    return SystemFunction036(bytes, (unsigned long)n_bytes);
}
