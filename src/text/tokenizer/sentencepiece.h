/* The SentencePiece library, for C. No exception leaves these functions, and threads may share a model. */
#ifndef SL_TEXT_TOKENIZER_SENTENCEPIECE_H
#define SL_TEXT_TOKENIZER_SENTENCEPIECE_H

#include "searchlight/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_spm sl_spm;

typedef enum {
    SL_PIECE_ABSENT, /* a gap in the ids */
    SL_PIECE_TEXT,
    SL_PIECE_BYTE, /* "<0xE2>" */
    SL_PIECE_UNKNOWN,
    SL_PIECE_SPECIAL,
    SL_PIECE_ADDED, /* ordinary text, cut out of the input before the rest is tokenised */
} sl_piece_role;

/* Borrowed; `text` has a NUL after it. */
typedef struct {
    sl_text text;
    sl_piece_role role;
} sl_piece;

/* Returns false to stop. `span` is the library's own: it includes the spaces before the piece. */
typedef bool (*sl_spm_receiver)(void *context, sl_piece piece, sl_span span);

/* SL_BAD_MODEL or SL_NO_MEMORY on failure. */
sl_status sl_spm_load(sl_text serialized, sl_spm **model);
void sl_spm_free(sl_spm *model);
int sl_spm_size(const sl_spm *model);
sl_piece sl_spm_piece(const sl_spm *model, int index);
/* SL_NO_MEMORY also when the receiver stops it. */
sl_status sl_spm_encode(const sl_spm *model, sl_text text, sl_spm_receiver receive, void *context);

#ifdef __cplusplus
}
#endif

#endif
