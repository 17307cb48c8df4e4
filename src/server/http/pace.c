#include "server/http/pace.h"

#include <linux/sockios.h>
#include <math.h>
#include <sys/ioctl.h>

/* A client's system takes bytes in bursts, and asks for more only when much of a burst has been read. */
#define LONGEST_BURST_SECONDS 20

void sl_pace_look(sl_pace *pace, int socket, uint64_t sent, double now) {
    int queued = 0;
    if (ioctl(socket, SIOCOUTQ, &queued) != 0)
        queued = 0;
    if (sent != pace->sent || (uint64_t)queued != pace->queued)
        pace->moved_at = now;
    pace->sent = sent;
    pace->queued = (uint64_t)queued;
    if (sent <= pace->queued + pace->taken)
        return;
    double burst_seconds = (double)(sent - pace->queued - pace->taken) / SL_STEADY_RATE;
    pace->busy_until = fmin(fmax(pace->busy_until, now) + burst_seconds, now + LONGEST_BURST_SECONDS);
    pace->taken = sent - pace->queued;
}

double sl_pace_credit(const sl_pace *pace) {
    return (double)pace->taken / SL_STEADY_RATE;
}

bool sl_pace_has_stalled(const sl_pace *pace, double now) {
    return now >= fmax(pace->moved_at + SL_STALL_SECONDS, pace->busy_until);
}
