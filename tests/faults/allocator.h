/* Stands between Searchlight's objects and the C library, through the linker's --wrap. jansson allocates
 * through those objects; the other shared libraries are not touched. */
#ifndef SL_TESTS_ALLOCATOR_H
#define SL_TESTS_ALLOCATOR_H

#include <stdbool.h>

/* Makes the nth allocation from now fail, on whichever thread. */
void sl_allocator_arm(long nth);
/* From now on, arming fails the first allocation whose call stack has never failed, whatever its number. A
 * sanitizer is too slow to try every one. */
void sl_allocator_fail_each_stack_once(void);
/* Whether it came to that. */
bool sl_allocator_disarm(void);
/* Blocks and mappings not yet given back. */
long sl_allocator_live(void);

#endif
