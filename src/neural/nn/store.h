/* Owns every packed matrix and vector of one model, in huge pages where the system gives them:
 * a step reads all the weights, and small pages would overrun the processor's table of them. */
#ifndef SL_NEURAL_NN_STORE_H
#define SL_NEURAL_NN_STORE_H

#include <stddef.h>

typedef struct sl_store sl_store;
sl_store *sl_store_create(void);
void sl_store_free(sl_store *store);
size_t sl_store_bytes(const sl_store *store);
/* Zeroed, on a cache line; NULL when memory runs out. */
void *sl_store_alloc(sl_store *store, size_t bytes);

#endif
