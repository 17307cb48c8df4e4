/* What this process may use of the machine. */
#ifndef SL_BASE_MACHINE_H
#define SL_BASE_MACHINE_H

#include <stdint.h>

/* The fewer of the affinity mask's processors and the cgroup's quota, rounded up. At least 1. */
int sl_machine_cores(void);
/* Bytes: the lesser of what the system has available and what the cgroup has left; 0 when unknown. */
int64_t sl_machine_memory_left(void);

/* The same, reading `root`/proc and `root`/sys/fs/cgroup, and taking the mask to hold `processors`. */
int sl_machine_cores_under(const char *root, int processors);
int64_t sl_machine_memory_left_under(const char *root);

#endif
