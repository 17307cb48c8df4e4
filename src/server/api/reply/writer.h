/* A job's result as JSON or as events, a chunk at a time. One thread at a time. */
#ifndef SL_SERVER_API_REPLY_WRITER_H
#define SL_SERVER_API_REPLY_WRITER_H

#include "searchlight/engine.h"
#include "server/api/reply/problem.h"
#include "server/api/request/call.h"

typedef struct sl_writer sl_writer;

/* Drafts the next short part of a JSON reply, and sets `last` with the last. */
typedef void sl_part_writer(sl_writer *writer);

struct sl_writer {
    const sl_call *call;
    sl_part_writer *write;
    sl_job *job;                      /* of a model route */
    const sl_attend_result *attended; /* of /v1/attend */
    sl_draft draft;                   /* the part being printed */
    int item, part, piece;            /* what comes after it */
    bool item_open, last;
    sl_status ended; /* what a stream's last event said */
};

/* An object for each text, in an array if they came in one. */
sl_part_writer sl_write_items;
sl_part_writer sl_write_heads, sl_write_attended;

typedef enum {
    SL_WRITER_FULL,    /* call again once the chunk is sent */
    SL_WRITER_WAITING, /* call again once the job has published more */
    SL_WRITER_DONE,
} sl_writer_state;

/* Appends until `out` holds about `limit` bytes. Unless the call is a stream, the job must have succeeded. */
sl_writer_state sl_writer_fill(sl_writer *writer, sl_buffer *out, size_t limit);

#endif
