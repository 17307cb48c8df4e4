/* Every limit, with its default. Each is a setting of the daemon. */
#ifndef SEARCHLIGHT_LIMITS_H
#define SEARCHLIGHT_LIMITS_H

#include "searchlight/types.h"

typedef struct {
    int64_t memory;         /* bytes of bodies, caches, records and unsent replies; 0: half of what is left */
    int64_t queue;          /* requests waiting for a worker */
    int64_t body_bytes;     /* of one request */
    int64_t tree_bytes;     /* of its parsed JSON */
    int64_t items;          /* texts in one request */
    int64_t sentences;      /* in one request */
    int64_t request_tokens; /* source and forced tokens in one request */
    int64_t sequence_tokens; /* on either side of one sequence; the model's own limit holds too */
    int64_t beam;
    int64_t candidates;
    int64_t edits;
    int64_t reply_numbers;
    int64_t picture_cells;
    int64_t attend_width;
    int64_t attend_operations; /* multiply-adds */
    int64_t upload_seconds;
    int64_t compute_seconds;
    int64_t read_seconds;
    int64_t explain_operations; /* multiply-adds in one request for explanations or heads */
} sl_limits;

/* Of one text. This one is fixed. */
#define SL_MOST_SPANS 10000

#define SL_DEFAULT_LIMITS                                                                                    \
    ((sl_limits){.queue = 256,                                                                               \
                 .body_bytes = 4 << 20,                                                                      \
                 .tree_bytes = 64 << 20,                                                                     \
                 .items = 1024,                                                                              \
                 .sentences = 4096,                                                                          \
                 .request_tokens = 131072,                                                                   \
                 .sequence_tokens = 1024,                                                                    \
                 .beam = 16,                                                                                 \
                 .candidates = 64,                                                                           \
                 .edits = 256,                                                                               \
                 .reply_numbers = 16000000,                                                                  \
                 .picture_cells = 250000,                                                                    \
                 .attend_width = 4096,                                                                       \
                 .attend_operations = 1000000000,                                                            \
                 .explain_operations = 5000000000000,                                                        \
                 .upload_seconds = 30,                                                                       \
                 .compute_seconds = 300,                                                                     \
                 .read_seconds = 120})

#endif
