/* Tokens that transformers keeps beside the vocabulary: special ones, and words added by fine-tuning. */
#include "text/tokenizer/internal.h"

#include <stdlib.h>
#include <string.h>

/* A token is written as its text, or as an object with "content". */
static const char *content_of(const json_t *token) {
    return json_string_value(json_is_object(token) ? json_object_get(token, "content") : token);
}

static sl_status put(sl_tokenizer_loading *loading, const char *file, double id, const char *content,
                     const json_t *options) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    if (!content || !*content || strlen(content) > SL_TOKENIZER_MAX_ADDED)
        return sl_tokenizer_refuse(loading, file, "added token %g needs a content of 1 to %d bytes", id,
                                   SL_TOKENIZER_MAX_ADDED);
    bool special = json_is_true(json_object_get(options, "special"));
    if (!special && json_is_true(json_object_get(options, "single_word")))
        return sl_tokenizer_refuse(loading, file, "added token \"%s\" sets single_word, which is unsupported",
                                   content);
    SL_TRY(sl_vocabulary_put(loading, file, id,
                             sl_piece_of(content, special ? SL_PIECE_SPECIAL : SL_PIECE_ADDED)));
    sl_added added = {tokenizer->pieces[(int)id].text.bytes, (int32_t)id,
                      json_is_true(json_object_get(options, "lstrip")),
                      json_is_true(json_object_get(options, "rstrip"))};
    return sl_buffer_append(&tokenizer->added, &added, sizeof added) ? SL_OK : sl_no_memory(loading->error);
}

static sl_status put_configured(sl_tokenizer_loading *loading, json_t *tokens_by_id) {
    const char *key;
    json_t *token;
    json_object_foreach(tokens_by_id, key, token) {
        char *end;
        long id = strtol(key, &end, 10);
        SL_TRY(put(loading, "tokenizer_config.json", *end || end == key ? -1 : (double)id, content_of(token),
                   token));
    }
    return SL_OK;
}

/* Where checkpoints older than added_tokens_decoder keep them. */
static sl_status put_listed(sl_tokenizer_loading *loading, json_t *ids_by_token) {
    const char *content;
    json_t *value;
    json_object_foreach(ids_by_token, content, value) {
        SL_TRY(put(loading, "added_tokens.json", sl_vocabulary_json_id(value), content, NULL));
    }
    size_t index;
    json_array_foreach(json_object_get(loading->combined, "added_tokens"), index, value) {
        SL_TRY(put(loading, "tokenizer.json", sl_vocabulary_json_id(json_object_get(value, "id")),
                   content_of(value), value));
    }
    return SL_OK;
}

static sl_status put_all(sl_tokenizer_loading *loading) {
    /* These ids are those of the source's vocabulary. */
    if (loading->side == SL_TARGET && json_is_true(json_object_get(loading->config, "separate_vocabs")))
        return SL_OK;
    json_t *configured = json_object_get(loading->config, "added_tokens_decoder"), *listed;
    if (configured)
        return put_configured(loading, configured);
    if (!loading->combined)
        SL_TRY(sl_tokenizer_read_json(loading, "tokenizer.json", false, &loading->combined));
    SL_TRY(sl_tokenizer_read_json(loading, "added_tokens.json", false, &listed));
    sl_status status = put_listed(loading, listed);
    json_decref(listed);
    return status;
}

static void mark_special(sl_tokenizer *tokenizer, const char *content) {
    int32_t id = content ? sl_tokenizer_id(tokenizer, content) : -1;
    if (id >= 0)
        tokenizer->pieces[id].role = SL_PIECE_SPECIAL;
}

static void mark_named(sl_tokenizer *tokenizer, const json_t *settings) {
    static const char *const names[] = {"bos_token", "eos_token", "pad_token",
                                        "sep_token", "cls_token", "mask_token"};
    for (int i = 0; i < SL_COUNT(names); i++)
        mark_special(tokenizer, content_of(json_object_get(settings, names[i])));
    size_t index;
    json_t *token;
    json_array_foreach(json_object_get(settings, "additional_special_tokens"), index, token) {
        mark_special(tokenizer, content_of(token));
    }
}

static sl_status mark_all(sl_tokenizer_loading *loading) {
    static const char *const usual[] = {"<s>", "</s>", "<pad>", "<mask>"};
    sl_tokenizer *tokenizer = loading->tokenizer;
    for (int i = 0; i < SL_COUNT(usual); i++)
        mark_special(tokenizer, usual[i]);
    json_t *map;
    SL_TRY(sl_tokenizer_read_json(loading, "special_tokens_map.json", false, &map));
    mark_named(tokenizer, map);
    mark_named(tokenizer, loading->config);
    json_decref(map);

    const char *unknown = content_of(json_object_get(loading->config, "unk_token"));
    if (tokenizer->unknown < 0)
        tokenizer->unknown = sl_tokenizer_id(tokenizer, unknown ? unknown : "<unk>");
    if (tokenizer->unknown < 0)
        return sl_fail(loading->error, SL_BAD_MODEL, "%s: the tokenizer's vocabulary has no \"%.80s\" token",
                       loading->folder, unknown ? unknown : "<unk>");
    tokenizer->pieces[tokenizer->unknown].role = SL_PIECE_UNKNOWN;
    return SL_OK;
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const sl_added *)left)->text, ((const sl_added *)right)->text);
}

/* Special tokens are never looked for in a text. */
static void keep_ordinary(sl_tokenizer *tokenizer) {
    sl_added *added = (sl_added *)tokenizer->added.bytes;
    size_t kept = 0;
    for (size_t i = 0; i < tokenizer->added.length / sizeof *added; i++) {
        sl_piece piece = tokenizer->pieces[added[i].id];
        if (piece.role == SL_PIECE_ADDED && piece.text.bytes == added[i].text)
            added[kept++] = added[i];
    }
    tokenizer->added.length = kept * sizeof *added;
    if (kept)
        qsort(added, kept, sizeof *added, by_text);
}

sl_status sl_added_load(sl_tokenizer_loading *loading) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    int size = tokenizer->size;
    SL_TRY(put_all(loading));
    if (tokenizer->kind == SL_TOKENIZER_NLLB && !sl_languages_declared(tokenizer))
        SL_TRY(sl_languages_put_standard(loading, size));
    sl_vocabulary_sort(tokenizer);
    SL_TRY(mark_all(loading));
    SL_TRY(sl_languages_collect(loading));
    keep_ordinary(tokenizer);
    return SL_OK;
}

/* The first of added[low, high) whose byte at `depth` is at least `byte`. */
static size_t first_from(const sl_added *added, size_t low, size_t high, size_t depth, int byte) {
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((unsigned char)added[middle].text[depth] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const sl_added *sl_added_match(const sl_tokenizer *tokenizer, sl_text text) {
    const sl_added *added = (const sl_added *)tokenizer->added.bytes, *longest = NULL;
    size_t low = 0, high = tokenizer->added.length / sizeof *added;
    for (size_t depth = 0; low < high && depth < text.length && text.bytes[depth]; depth++) {
        int byte = (unsigned char)text.bytes[depth];
        low = first_from(added, low, high, depth, byte);
        high = first_from(added, low, high, depth, byte + 1);
        if (low < high && !added[low].text[depth + 1])
            longest = &added[low];
    }
    return longest;
}
