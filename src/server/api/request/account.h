/* One request's share of the engine's memory budget. One thread at a time. */
#ifndef SL_SERVER_API_REQUEST_ACCOUNT_H
#define SL_SERVER_API_REQUEST_ACCOUNT_H

#include "searchlight/engine.h"

#include <stdatomic.h>

typedef struct sl_account {
    sl_engine *engine; /* NULL: there is no budget */
    size_t held;
    const struct sl_account *beside; /* another of the same request; may be NULL */
    size_t result;                   /* what the request's finished job holds meanwhile */
    const atomic_bool *abandoned;    /* once it is set, nothing more is given; may be NULL */
} sl_account;

/* Holds exactly `bytes` from now on. SL_BUSY if they are not free now, SL_TOO_LARGE if they never will be. */
sl_status sl_account_hold(sl_account *account, size_t bytes, sl_error *error);
void sl_account_close(sl_account *account);

#endif
