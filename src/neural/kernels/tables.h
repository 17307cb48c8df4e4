/* Each instruction set's part of the table. A file is compiled with its own flags, so only the
 * dispatcher, which has asked the processor, may call these. */
#ifndef SL_NEURAL_KERNELS_TABLES_H
#define SL_NEURAL_KERNELS_TABLES_H

#include "neural/kernels/kernels.h"

void sl_kernels_scalar(sl_kernels *table);
void sl_kernels_avx2(sl_kernels *table);
void sl_kernels_avx512(sl_kernels *table);
void sl_kernels_avx512vnni(sl_kernels *table);
void sl_kernels_neon(sl_kernels *table);
void sl_kernels_neondot(sl_kernels *table);

#endif
