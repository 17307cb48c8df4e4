/* What the files of the tokenizer share. Every kind is one table of pieces and one way to cut text. */
#ifndef SL_TEXT_TOKENIZER_INTERNAL_H
#define SL_TEXT_TOKENIZER_INTERNAL_H

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/status.h"
#include "text/tokenizer.h"
#include "text/tokenizer/sentencepiece.h"

#include <jansson.h>
#include <unicode/umachine.h>

#define SL_TOKENIZER_MAX_IDS (1 << 21)
#define SL_TOKENIZER_MAX_FILE ((size_t)64 << 20)
#define SL_TOKENIZER_MAX_TEXT ((size_t)64 << 20)
#define SL_TOKENIZER_MAX_TOKENS (1 << 18) /* from one call of SentencePiece */
#define SL_TOKENIZER_MAX_PIECE 8192       /* bytes */
#define SL_TOKENIZER_MAX_ADDED 256        /* bytes of an added token; bounds the search at each position */

/* In a piece, this noncharacter stands for NUL, which a C string cannot hold. */
#define SL_NUL_STAND_IN "\xef\xb7\x90"
#define SL_NUL_STAND_IN_ESCAPE "\\uFDD0"

#define SL_SPACE_MARK "\xe2\x96\x81" /* U+2581, SentencePiece's space */

typedef struct {
    const char *text;
    int32_t id;
} sl_vocabulary_entry;

typedef struct {
    const char *text;
    int32_t id;
    bool eats_left, eats_right; /* the spaces beside it */
} sl_added;

typedef struct {
    uint64_t pair; /* left id << 32 | right id */
    int32_t rank, merged;
} sl_merge;

struct sl_tokenizer {
    sl_tokenizer_kind kind;
    sl_piece *pieces; /* [size], by id */
    int size, capacity;
    sl_buffer entries; /* sl_vocabulary_entry, sorted by text; several may share an id */
    sl_buffer added;   /* sl_added, sorted by text */
    sl_ints languages;
    int32_t unknown;
    bool clean_spaces; /* transformers' clean_up_tokenization_spaces */

    sl_spm *spm;

    sl_buffer merges; /* sl_merge, sorted by pair */
    int32_t byte_ids[256];
    bool prefix_space;

    sl_arena arena;
};

/* One load in progress. */
typedef struct {
    sl_tokenizer *tokenizer;
    const char *folder;
    sl_side_name side;
    json_t *config;   /* tokenizer_config.json, or NULL */
    json_t *combined; /* tokenizer.json, or NULL when it is absent or not needed */
    sl_error *error;
} sl_tokenizer_loading;

/* Tokens as they are found, with spans that are not yet trimmed. */
typedef struct {
    sl_buffer ids, spans;
} sl_token_list;

/* files.c. `name` is a file of the folder. */
bool sl_tokenizer_has_file(const sl_tokenizer_loading *loading, const char *name);
sl_status sl_tokenizer_read(const sl_tokenizer_loading *loading, const char *name, sl_buffer *contents);
sl_text sl_tokenizer_without_bom(const sl_buffer *contents);
/* The caller frees the object. It is NULL for a missing file that is not required. */
sl_status sl_tokenizer_read_json(const sl_tokenizer_loading *loading, const char *name, bool required,
                                 json_t **object);
#define sl_tokenizer_refuse(loading, name, format, ...)                                                      \
    sl_fail((loading)->error, SL_BAD_MODEL, "%s/%s: " format, (loading)->folder, name, ##__VA_ARGS__)

/* vocabulary.c. A piece replaces any other at its id; sl_tokenizer_id finds it after the next sort. */
sl_status sl_vocabulary_put(sl_tokenizer_loading *loading, const char *file, double id, sl_piece piece);
sl_status sl_vocabulary_put_object(sl_tokenizer_loading *loading, const char *file, json_t *ids_by_piece);
sl_status sl_vocabulary_put_file(sl_tokenizer_loading *loading, const char *file);
void sl_vocabulary_sort(sl_tokenizer *tokenizer);
/* The unknown token for -1 and for a special token, which no text may become. */
int32_t sl_vocabulary_text_id(const sl_tokenizer *tokenizer, int32_t id);
/* As sl_tokenizer_id, for a piece that may hold NUL. */
int32_t sl_vocabulary_find(const sl_tokenizer *tokenizer, sl_text piece);
double sl_vocabulary_json_id(const json_t *value); /* -1 unless it is a number */
sl_piece sl_piece_of(const char *text, sl_piece_role role);

/* added.c */
sl_status sl_added_load(sl_tokenizer_loading *loading);
/* The longest added token that `text` starts with, or NULL. */
const sl_added *sl_added_match(const sl_tokenizer *tokenizer, sl_text text);

/* languages.c */
sl_status sl_languages_put_standard(sl_tokenizer_loading *loading, int first_id);
bool sl_languages_declared(const sl_tokenizer *tokenizer);
sl_status sl_languages_collect(sl_tokenizer_loading *loading);

/* pieces*.c, rebuild.c and charsmap.c: SentencePiece. It encodes the part `range` of a text. */
sl_status sl_pieces_load(sl_tokenizer_loading *loading);
sl_status sl_pieces_open(sl_tokenizer_loading *loading, const char *file, sl_text model);
/* Opens a model whose ids are the network's, and that no other file adds to. */
sl_status sl_pieces_load_alone(sl_tokenizer_loading *loading, const char *file, sl_text model);
sl_status sl_rebuild_load(sl_tokenizer_loading *loading);
sl_status sl_charsmap_check(sl_text model);
sl_status sl_pieces_encode(const sl_tokenizer *tokenizer, sl_text text, sl_span range, sl_token_list *list);

/* bpe*.c: byte-level BPE, likewise. */
sl_status sl_bpe_load(sl_tokenizer_loading *loading);
sl_status sl_bpe_encode(const sl_tokenizer *tokenizer, sl_text text, sl_span range, sl_token_list *list);
const sl_merge *sl_bpe_merge(const sl_tokenizer *tokenizer, int32_t left, int32_t right);
/* The byte that a character of a BPE piece stands for, or -1. */
int sl_bpe_byte(int32_t character);

/* spans.c */
bool sl_token_list_add(sl_token_list *list, int32_t id, sl_span span);
/* Without the spaces at its ends; a blank span becomes empty, at its end. */
sl_span sl_token_span_trim(const char *text, sl_span span, UBool (*is_space)(UChar32));
/* Widened to whole characters, then trimmed. */
sl_span sl_token_span_tidy(sl_text text, sl_span span);

#endif
