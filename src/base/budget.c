#include "base/budget.h"

bool sl_budget_take(sl_budget *budget, size_t bytes) {
    if (!budget)
        return true;
    if (budget->closed)
        return false;
    size_t used = atomic_load(&budget->used);
    do {
        if (bytes > budget->limit - used)
            return false;
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));
    if (sl_budget_take(budget->parent, bytes))
        return true;
    atomic_fetch_sub(&budget->used, bytes);
    return false;
}

void sl_budget_give(sl_budget *budget, size_t bytes) {
    for (; budget; budget = budget->parent)
        atomic_fetch_sub(&budget->used, bytes);
}
