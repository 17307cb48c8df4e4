/* An inspected sentence as a safetensors file. */
#ifndef SL_SERVER_API_REPLY_SAFETENSORS_H
#define SL_SERVER_API_REPLY_SAFETENSORS_H

#include "base/buffer.h"
#include "searchlight/result.h"

/* The file has every tensor that the sentence and its steps hold, as float32 under its `include` name. Those
 * of the steps become [layer][head][step][...], and rows of decoder_weights are padded with zeros.
 * `reply` is the JSON of the other fields; it becomes __metadata__.reply. */
void sl_safetensors_write_header(const sl_sentence *sentence, sl_text reply, sl_buffer *out);

/* Appends at most `room` bytes of what follows the header, from `*offset`, which it moves on. True at the
 * end. */
bool sl_safetensors_write_data(const sl_sentence *sentence, size_t *offset, size_t room, sl_buffer *out);

#endif
