/* A job's claim on a model. The weights stay in memory while it is held. */
#ifndef SL_ENGINE_REGISTRY_LEASE_H
#define SL_ENGINE_REGISTRY_LEASE_H

#include "engine/registry/resident.h"

#include <sys/queue.h>

typedef struct sl_lease {
    int model; /* its index */
    /* It stops waiting at the deadline, or once it is unwanted. */
    double deadline;
    const atomic_bool *unwanted;
    void (*settled)(struct sl_lease *lease); /* when the wait is over; on any thread, and it must be brief */

    sl_resident *resident; /* a reference for the holder to drop; NULL after a wait in vain */
    sl_error error;        /* of a failed load */
    uint64_t number;       /* in the order of granting; 0: it holds no weights */
    TAILQ_ENTRY(sl_lease) link;
} sl_lease;

#endif
