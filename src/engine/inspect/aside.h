/* A text that a request names beside its items, such as a contrast or the source of a patch. */
#ifndef SL_ENGINE_INSPECT_ASIDE_H
#define SL_ENGINE_INSPECT_ASIDE_H

#include "engine/job.h"

/* Reads it just as the job would read an item. The plan's ids are in the job's arena, and it has no source if
 * there is nothing to translate. A message begins with `field`. */
sl_status sl_aside_read(sl_job *job, const sl_item *item, const char *field, sl_sequence_plan *plan,
                        sl_error *error);

#endif
