/* The table of pieces: by id, and sorted by text so that no file can make a look-up slow. */
#include "text/tokenizer/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

sl_piece sl_piece_of(const char *text, sl_piece_role role) {
    return (sl_piece){{text, strlen(text)}, role};
}

static bool is_utf8(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length;) {
        UChar32 character;
        U8_NEXT(text.bytes, at, (int32_t)text.length, character);
        if (character < 0)
            return false;
    }
    return true;
}

/* Room for any piece in which each byte has become a stand-in. */
typedef struct {
    char text[3 * SL_TOKENIZER_MAX_PIECE + 1];
} spelling;

static sl_text with_stand_ins(sl_text piece, spelling *room) {
    if (!memchr(piece.bytes, 0, piece.length))
        return piece;
    char *end = room->text;
    for (size_t i = 0; i < piece.length; i++)
        end = piece.bytes[i] ? mempcpy(end, piece.bytes + i, 1) : stpcpy(end, SL_NUL_STAND_IN);
    *end = '\0';
    return (sl_text){room->text, (size_t)(end - room->text)};
}

static bool grow(sl_tokenizer *tokenizer, int size) {
    if (size > tokenizer->capacity) {
        int capacity = SL_MAX(size, SL_MIN(2 * tokenizer->capacity, SL_TOKENIZER_MAX_IDS));
        sl_piece *pieces = realloc(tokenizer->pieces, (size_t)capacity * sizeof *pieces);
        if (!pieces)
            return false;
        tokenizer->pieces = pieces;
        tokenizer->capacity = capacity;
    }
    while (tokenizer->size < size)
        tokenizer->pieces[tokenizer->size++] = (sl_piece){0};
    return true;
}

sl_status sl_vocabulary_put(sl_tokenizer_loading *loading, const char *file, double id, sl_piece piece) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    if (piece.text.length > SL_TOKENIZER_MAX_PIECE || !is_utf8(piece.text))
        return sl_tokenizer_refuse(loading, file, "token %g must be UTF-8 of at most %d bytes", id,
                                   SL_TOKENIZER_MAX_PIECE);
    if (!(id >= 0 && id < SL_TOKENIZER_MAX_IDS && id == floor(id)))
        return sl_tokenizer_refuse(loading, file, "the id of \"%.80s\" must be a whole number from 0 to %d",
                                   piece.text.bytes, SL_TOKENIZER_MAX_IDS - 1);
    spelling room;
    piece.text = with_stand_ins(piece.text, &room);
    sl_vocabulary_entry entry = {sl_arena_copy(&tokenizer->arena, piece.text.bytes, piece.text.length),
                                 (int32_t)id};
    if (!entry.text || !grow(tokenizer, entry.id + 1) ||
        !sl_buffer_append(&tokenizer->entries, &entry, sizeof entry))
        return sl_no_memory(loading->error);
    piece.text.bytes = entry.text;
    tokenizer->pieces[entry.id] = piece;
    return SL_OK;
}

double sl_vocabulary_json_id(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : -1;
}

sl_status sl_vocabulary_put_object(sl_tokenizer_loading *loading, const char *file, json_t *ids_by_piece) {
    if (json_object_size(ids_by_piece) == 0)
        return sl_tokenizer_refuse(loading, file, "holds no vocabulary of tokens and ids");
    const char *text;
    json_t *id;
    json_object_foreach(ids_by_piece, text, id) {
        SL_TRY(sl_vocabulary_put(loading, file, sl_vocabulary_json_id(id), sl_piece_of(text, SL_PIECE_TEXT)));
    }
    return SL_OK;
}

sl_status sl_vocabulary_put_file(sl_tokenizer_loading *loading, const char *file) {
    json_t *ids_by_piece;
    SL_TRY(sl_tokenizer_read_json(loading, file, true, &ids_by_piece));
    sl_status status = sl_vocabulary_put_object(loading, file, ids_by_piece);
    json_decref(ids_by_piece);
    return status;
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const sl_vocabulary_entry *)left)->text, ((const sl_vocabulary_entry *)right)->text);
}

void sl_vocabulary_sort(sl_tokenizer *tokenizer) {
    if (tokenizer->entries.length)
        qsort(tokenizer->entries.bytes, tokenizer->entries.length / sizeof(sl_vocabulary_entry),
              sizeof(sl_vocabulary_entry), by_text);
}

int32_t sl_tokenizer_id(const sl_tokenizer *tokenizer, const char *piece) {
    sl_vocabulary_entry wanted = {piece, 0};
    const sl_vocabulary_entry *found = bsearch(
        &wanted, tokenizer->entries.bytes, tokenizer->entries.length / sizeof wanted, sizeof wanted, by_text);
    return found ? found->id : -1;
}

int32_t sl_vocabulary_find(const sl_tokenizer *tokenizer, sl_text piece) {
    spelling room;
    if (piece.length > SL_TOKENIZER_MAX_PIECE || strstr(piece.bytes, SL_NUL_STAND_IN))
        return -1;
    return sl_tokenizer_id(tokenizer, with_stand_ins(piece, &room).bytes);
}

int32_t sl_vocabulary_text_id(const sl_tokenizer *tokenizer, int32_t id) {
    return id < 0 || tokenizer->pieces[id].role == SL_PIECE_SPECIAL ? tokenizer->unknown : id;
}

const char *sl_tokenizer_piece(const sl_tokenizer *tokenizer, int32_t id) {
    bool present = id >= 0 && id < tokenizer->size && tokenizer->pieces[id].role != SL_PIECE_ABSENT;
    return present ? tokenizer->pieces[id].text.bytes : "<unused>";
}

int sl_tokenizer_size(const sl_tokenizer *tokenizer) {
    return tokenizer->size;
}

int sl_tokenizer_text_size(const sl_tokenizer *tokenizer) {
    int size = tokenizer->size;
    while (tokenizer->pieces[size - 1].role == SL_PIECE_SPECIAL ||
           tokenizer->pieces[size - 1].role == SL_PIECE_ABSENT)
        size--; /* the unknown token stops it */
    return size;
}

int32_t sl_tokenizer_unknown(const sl_tokenizer *tokenizer) {
    return tokenizer->unknown;
}

sl_ints sl_tokenizer_languages(const sl_tokenizer *tokenizer) {
    return tokenizer->languages;
}
