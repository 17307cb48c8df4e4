/* Text to token ids and back, with byte spans. Immutable once loaded, so threads share it. */
#ifndef SL_TEXT_TOKENIZER_H
#define SL_TEXT_TOKENIZER_H

#include "base/arena.h"

typedef struct sl_tokenizer sl_tokenizer;

typedef struct {
    int count;
    int32_t *ids;
    sl_span *spans; /* bytes, on character boundaries, without surrounding spaces */
} sl_tokens;

typedef enum {
    SL_SOURCE,
    SL_TARGET,
} sl_side_name;

/* Which of transformers' tokenizer classes to agree with: it decides the files and how ids are mapped. */
typedef enum {
    SL_TOKENIZER_PLAIN, /* spiece.model, whose ids are the model's */
    SL_TOKENIZER_T5,
    SL_TOKENIZER_MARIAN,
    SL_TOKENIZER_M2M100,
    SL_TOKENIZER_NLLB,
    SL_TOKENIZER_MBART,
    SL_TOKENIZER_MBART50,
    SL_TOKENIZER_BYTE_BPE,
} sl_tokenizer_kind;

/* The kind for a "tokenizer_class", or SL_BAD_MODEL with the list of those supported. */
sl_status sl_tokenizer_kind_of(const char *class_name, sl_tokenizer_kind *kind, sl_error *error);

/* Only Marian's two sides differ. */
sl_status sl_tokenizer_load(const char *folder, sl_tokenizer_kind kind, sl_side_name side,
                            sl_tokenizer **tokenizer, sl_error *error);
/* From the bytes of a SentencePiece model whose ids are the network's. The names are for messages. */
sl_status sl_tokenizer_from_pieces(const char *folder, const char *name, sl_text model,
                                   sl_tokenizer **tokenizer, sl_error *error);
void sl_tokenizer_free(sl_tokenizer *tokenizer);

/* Adds no token of its own; a special or language token typed as text stays text. Tokens that spell one
 * character share its span, and a token that is only space has an empty one, where the space ends. */
sl_status sl_tokenizer_encode(const sl_tokenizer *tokenizer, sl_text text, sl_arena *arena, sl_tokens *tokens,
                              sl_error *error);
/* Valid UTF-8, and each token's bytes in it. Special and language tokens write nothing and have
 * SL_NO_SPAN; the unknown token writes "<unk>". */
sl_status sl_tokenizer_decode(const sl_tokenizer *tokenizer, const int32_t *ids, int count, sl_arena *arena,
                              sl_text *text, sl_span *spans, sl_error *error);
/* The same, but it keeps the space before 'main', which transformers takes for the end of "I 'm". */
sl_status sl_tokenizer_decode_quotes(const sl_tokenizer *tokenizer, const int32_t *ids, int count,
                                     sl_arena *arena, sl_text *text, sl_span *spans, sl_error *error);

/* One past the largest id that it knows. */
int sl_tokenizer_size(const sl_tokenizer *tokenizer);
/* One past the largest id that encoding a text can give. Checkpoints may lack rows for special tokens. */
int sl_tokenizer_text_size(const sl_tokenizer *tokenizer);
/* Valid UTF-8 and never NULL, even for an id that only the embedding has. */
const char *sl_tokenizer_piece(const sl_tokenizer *tokenizer, int32_t id);
/* The bytes with which a token goes on with the word before it; 0 for one that starts with a space or a mark,
 * and in a script without spaces. */
int sl_tokenizer_tail(const sl_tokenizer *tokenizer, int32_t id);
/* -1 when there is no such piece. */
int32_t sl_tokenizer_id(const sl_tokenizer *tokenizer, const char *piece);
int32_t sl_tokenizer_unknown(const sl_tokenizer *tokenizer);
/* Its language tokens (">>fr<<", "__fr__", "fra_Latn", "fr_XX"), in the order of their ids. */
sl_ints sl_tokenizer_languages(const sl_tokenizer *tokenizer);

#endif
