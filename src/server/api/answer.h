/* The computing side of a request, from its body to the chunks of its reply. It knows no sockets.
 * One thread at a time. All that it holds is counted in the engine's memory budget. */
#ifndef SL_SERVER_API_ANSWER_H
#define SL_SERVER_API_ANSWER_H

#include "server/api/reply/safetensors.h"
#include "server/api/request/account.h"
#include "server/api/request/form.h"
#include "server/api/routes.h"

enum {
    SL_ANSWER_ALLOWANCE = 16 << 10, /* held from the start: enough for a short body, and to write any reply */
    SL_ANSWER_CHUNK = 256 << 10     /* how much is written at once when the budget has room */
};

typedef struct {
    const sl_limits *limits;
    sl_call call;
    const char *type; /* of a body that may be a form; else NULL */
    sl_form form;
    sl_buffer body, chunk;
    sl_arena arena;             /* the tree and the call's lists */
    sl_account buffers, parsed; /* for the body and then the chunk; for the arena and `attended` */
    sl_job *job;
    bool job_done;     /* set by the owner once the job's last callback has come */
    const char *model; /* its id, once known */
    sl_attend_result attended;
    sl_writer writer;
    sl_writer_state state;
    sl_tensor_file tensors;
    sl_error error; /* once it is set, the rest only waits to be freed */
    bool has_wrong_key;
} sl_answer;

/* Each of these leaves its failure in `answer->error`. */
void sl_answer_open(sl_answer *answer, const sl_service *service, sl_route route, sl_media media);
/* For a route that takes forms: the Content-Type, which may be NULL, and then each field of the query. */
void sl_answer_set_type(sl_answer *answer, const char *type);
void sl_answer_add_argument(sl_answer *answer, sl_text name, sl_text value);
void sl_answer_receive(sl_answer *answer, const char *bytes, size_t length);
/* Parses, and starts the job. With no job to wait for, it also writes the first chunk. */
void sl_answer_start(sl_answer *answer, sl_job_callback *callback, void *user);
/* After a stream's first callback. One that was refused gets a status, not an event. */
void sl_answer_begin_stream(sl_answer *answer);
/* Replaces the chunk with the next. Unless the call is a stream, the job must be done. */
void sl_answer_write(sl_answer *answer);

/* The HTTP status that goes with its error. */
int sl_answer_status(const sl_answer *answer);
/* Sets `model`, if the job has one by now. */
void sl_answer_note_model(sl_answer *answer);
void sl_answer_check_length(sl_answer *answer, uint64_t body_bytes);
void sl_answer_drop_body(sl_answer *answer);
/* Its job, if it has one, must be done. A zeroed answer is fine. */
void sl_answer_close(sl_answer *answer);

#endif
