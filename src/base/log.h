/* One line an event on standard error, as text or JSON. A thread of its own does the writing, so that a
 * blocked pipe costs lines, which are counted, and never a reply. */
#ifndef SL_BASE_LOG_H
#define SL_BASE_LOG_H

#include "searchlight/types.h"

#include <jansson.h>

typedef struct sl_log sl_log;

typedef enum {
    SL_LOG_TEXT,
    SL_LOG_JSON,
} sl_log_format;

sl_status sl_log_create(sl_log_format format, sl_log **log, sl_error *error);
/* Writes what is left, unless standard error stays blocked. */
void sl_log_free(sl_log *log);

/* Consumes `fields`, an object of strings and numbers; NULL, from a failed allocation, drops the line. */
void sl_log_event(sl_log *log, const char *event, json_t *fields);
int64_t sl_log_dropped(sl_log *log);

#endif
