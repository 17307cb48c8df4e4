/* A job's result as JSON or as events, a chunk at a time. One thread at a time. */
#ifndef SL_SERVER_API_REPLY_WRITER_H
#define SL_SERVER_API_REPLY_WRITER_H

#include "searchlight/engine.h"
#include "server/api/parse.h"
#include "server/api/reply/json.h"

typedef struct {
    const sl_call *call;
    sl_job *job;    /* NULL when all there is to say is in the draft already */
    sl_draft draft; /* the part being printed */
    int item, part; /* what comes after it */
    bool item_open, last;
    sl_status ended; /* what a stream's last event said */
} sl_writer;

typedef enum {
    SL_WRITER_FULL,    /* call again once the chunk is sent */
    SL_WRITER_WAITING, /* call again once the job has published more */
    SL_WRITER_DONE,
} sl_writer_state;

/* Appends until `out` holds about `limit` bytes. Unless the call is a stream, the job must have succeeded. */
sl_writer_state sl_writer_fill(sl_writer *writer, sl_buffer *out, size_t limit);

#endif
