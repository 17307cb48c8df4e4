/* An inspected sentence as a safetensors file. */
#ifndef SL_HTTP_SAFETENSORS_H
#define SL_HTTP_SAFETENSORS_H

#include "base/buffer.h"
#include "searchlight/result.h"

/* Appends every tensor that the sentence and its steps hold, as float32 under its `include` name. Those of
 * the steps become [layer][head][step][...], and rows of decoder_weights are padded with zeros.
 * `reply` is the JSON of the other fields; it becomes __metadata__.reply. */
sl_status sl_safetensors_write(const sl_sentence *sentence, sl_text reply, sl_buffer *out, sl_error *error);

#endif
