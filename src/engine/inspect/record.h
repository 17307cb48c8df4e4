/* What `include` names, rebuilt along a hypothesis by the function that the model ran. */
#ifndef SL_ENGINE_INSPECT_RECORD_H
#define SL_ENGINE_INSPECT_RECORD_H

#include "engine/request/policy.h"

/* One inspected sentence. It is written by one worker at a time, and only ever added to. */
typedef struct {
    const sl_policy *policy;
    sl_sentence *sentence;
    sl_arena arena;
    sl_capture_cache cache;
    bool has_source; /* the sentence's own tensors are there */
    int steps;
} sl_record;

/* How many numbers the sentence and its first `steps` steps hold. */
int64_t sl_record_numbers(const sl_policy *policy, int source_length, int steps);
int64_t sl_record_numbers_to_add(const sl_record *record, int source_length, int steps);
/* The most memory that adding them can take. */
size_t sl_record_bytes(const sl_record *record, int source_length, int steps);

/* Makes room for up to `most_steps`. Free `arena` at the end, even after a failure. */
sl_status sl_record_start(sl_record *record, const sl_policy *policy, sl_sentence *sentence, int most_steps,
                          sl_error *error);

/* Adds the sentence's tensors if they are missing, and the steps up to `count`.
 * The hypothesis must hold at least one position. */
sl_status sl_record_extend(sl_record *record, sl_workspace *workspace, const sl_source *source,
                           const sl_hypothesis *hypothesis, int count, sl_error *error);

#endif
