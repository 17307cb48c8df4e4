/* Failing with a message. */
#ifndef SL_BASE_STATUS_H
#define SL_BASE_STATUS_H

#include "searchlight/types.h"

/* Fills `error` with one line of valid UTF-8, whatever the arguments hold. They may point into `error`. */
void sl_error_set(sl_error *error, sl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Macros, so that the compiler and the analyser see which status comes back. */
#define sl_fail(error, status, ...) (sl_error_set(error, status, __VA_ARGS__), (status))
#define sl_no_memory(error) sl_fail(error, SL_NO_MEMORY, "out of memory")

/* Returns from the caller unless `call` gives SL_OK. */
#define SL_TRY(call)                                                                                         \
    do {                                                                                                     \
        sl_status tried = (call);                                                                            \
        if (tried != SL_OK)                                                                                  \
            return tried;                                                                                    \
    } while (0)

#endif
