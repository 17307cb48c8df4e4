/* How a client is keeping up with its reply. The socket's queue tells what the client has taken, long before
 * a buffer of megabytes has room for more. */
#ifndef SL_SERVER_HTTP_PACE_H
#define SL_SERVER_HTTP_PACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SL_STEADY_RATE = 50000, /* bytes a second: a reader that keeps this up is never late */
    SL_STALL_SECONDS =
        5 /* how long a reader may stall when memory is short, or an upload take when draining */
};

typedef struct {
    uint64_t sent, queued; /* bytes at the last look */
    uint64_t taken;        /* the most that the client is known to have */
    double moved_at;       /* when it last took some, or last had to wait for us */
    double busy_until;     /* when a steady reader will have read that */
} sl_pace;

/* `sent` is how much of the reply has been handed to the socket. */
void sl_pace_look(sl_pace *pace, int socket, uint64_t sent, double now);
/* The seconds that reading has earned it. */
double sl_pace_credit(const sl_pace *pace);
bool sl_pace_has_stalled(const sl_pace *pace, double now);

#endif
