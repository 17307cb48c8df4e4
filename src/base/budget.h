/* A count of bytes that threads share, and that never passes its limit. */
#ifndef SL_BASE_BUDGET_H
#define SL_BASE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct sl_budget {
    size_t limit;
    atomic_size_t used;
    struct sl_budget *parent; /* charged too; may be NULL */
    atomic_bool refused;      /* it has denied an arena, so that is why memory ran out */
    atomic_bool closed;       /* it gives nothing more, so work that allocates from it unwinds by itself */
} sl_budget;

/* A NULL budget has no limit. */
bool sl_budget_take(sl_budget *budget, size_t bytes);
void sl_budget_give(sl_budget *budget, size_t bytes);

#endif
