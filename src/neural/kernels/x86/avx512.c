#include "neural/kernels/vector/float_kernels.h"

void sl_kernels_avx512(sl_kernels *table) {
    use_float_kernels(table);
}
