/* A job's inspected or explained sentences as a safetensors file. */
#ifndef SL_SERVER_API_REPLY_SAFETENSORS_H
#define SL_SERVER_API_REPLY_SAFETENSORS_H

#include "base/buffer.h"
#include "searchlight/engine.h"

typedef struct {
    const sl_job *job;
    int item_count;
    bool numbered; /* a tensor's name begins with its item's index and a dot */
    /* How far the data has been written. */
    int item, slot;
    size_t offset;
} sl_tensor_file;

/* The file has every tensor that the sentences and their steps hold, as float32 under its name in JSON. Those
 * of the steps gain an axis for the step after [layer][head], or after [layer], and short rows are padded
 * with zeros. `reply` is the JSON of the other fields; it becomes __metadata__.reply. */
void sl_safetensors_write_header(const sl_tensor_file *file, sl_text reply, sl_buffer *out);

/* Appends at most `room` more bytes of what follows the header. True at the end. */
bool sl_safetensors_write_data(sl_tensor_file *file, size_t room, sl_buffer *out);

#endif
