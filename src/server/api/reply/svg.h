/* A result as labelled heat maps. */
#ifndef SL_SERVER_API_REPLY_SVG_H
#define SL_SERVER_API_REPLY_SVG_H

#include "base/buffer.h"
#include "searchlight/result.h"

/* The most bytes that the picture can take. SL_TOO_LARGE past `max_cells`. */
sl_status sl_svg_measure(const sl_sentence *sentences, int count, int64_t max_cells, size_t *bytes,
                         sl_error *error);

/* Appends one picture. A sentence with steps gives a map of tokens for each reported head, and needs
 * SL_WEIGHTS; an explained one gives its attributions; any other gives a map of words with its links marked,
 * and needs `word_matrix`. */
sl_status sl_svg_write(const sl_sentence *sentences, int count, sl_buffer *out, sl_error *error);

#endif
