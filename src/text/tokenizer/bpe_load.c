/* Loading byte-level BPE, from tokenizer.json or from vocab.json and merges.txt. */
#include "text/tokenizer/internal.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

/* Pieces spell each byte with one visible character: its own, or else the next from U+0100. */
int sl_bpe_byte(int32_t character) {
    if (character < 0x100)
        return (character > 0x20 && character < 0x7f) || (character > 0xa0 && character != 0xad) ? character
                                                                                                 : -1;
    if (character <= 0x120)
        return character - 0x100;
    if (character <= 0x142)
        return character - 0x121 + 0x7f;
    return character == 0x143 ? 0xad : -1;
}

static void find_bytes(sl_tokenizer *tokenizer) {
    for (int32_t character = 0; character <= 0x143; character++) {
        char piece[U8_MAX_LENGTH + 1] = {0};
        int length = 0, byte = sl_bpe_byte(character);
        U8_APPEND_UNSAFE(piece, length, character);
        if (byte >= 0)
            tokenizer->byte_ids[byte] = sl_tokenizer_id(tokenizer, piece);
    }
}

static uint64_t pair_of(int32_t left, int32_t right) {
    return (uint64_t)(uint32_t)left << 32 | (uint32_t)right;
}

static sl_status put_merge(sl_tokenizer_loading *loading, const char *file, sl_text left, sl_text right) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    int32_t rank = (int32_t)(tokenizer->merges.length / sizeof(sl_merge));
    if (!left.length || !right.length || left.length + right.length > SL_TOKENIZER_MAX_PIECE)
        return sl_tokenizer_refuse(loading, file, "merge %d must be two tokens", rank + 1);
    char joined[SL_TOKENIZER_MAX_PIECE + 1];
    *(char *)mempcpy(joined, left.bytes, left.length) = 0;
    int32_t left_id = sl_tokenizer_id(tokenizer, joined);
    *(char *)mempcpy(joined + left.length, right.bytes, right.length) = 0;
    int32_t right_id = sl_tokenizer_id(tokenizer, joined + left.length);
    sl_merge merge = {pair_of(left_id, right_id), rank, sl_tokenizer_id(tokenizer, joined)};
    if (left_id < 0 || right_id < 0 || merge.merged < 0)
        return sl_tokenizer_refuse(
            loading, file, "merge %d (\"%.80s\") names a token that the vocabulary lacks", rank + 1, joined);
    return sl_buffer_append(&tokenizer->merges, &merge, sizeof merge) ? SL_OK : sl_no_memory(loading->error);
}

static sl_status put_line(sl_tokenizer_loading *loading, const char *file, sl_text line) {
    const char *space = line.length ? memchr(line.bytes, ' ', line.length) : NULL;
    if (!space)
        return put_merge(loading, file, line, (sl_text){0});
    size_t left = (size_t)(space - line.bytes);
    return put_merge(loading, file, (sl_text){line.bytes, left},
                     (sl_text){space + 1, line.length - left - 1});
}

static sl_status put_lines(sl_tokenizer_loading *loading, sl_text text) {
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && text.bytes[end] != '\n' && text.bytes[end] != '\r')
            end++;
        sl_span line = sl_token_span_tidy(text, (sl_span){(int32_t)start, (int32_t)end});
        if (line.start < line.end && strncmp(text.bytes + line.start, "#version", strlen("#version")) != 0)
            SL_TRY(put_line(loading, "merges.txt",
                            (sl_text){text.bytes + line.start, (size_t)(line.end - line.start)}));
    }
    return SL_OK;
}

static sl_status load_pair_of_files(sl_tokenizer_loading *loading) {
    SL_TRY(sl_vocabulary_put_file(loading, "vocab.json"));
    sl_vocabulary_sort(loading->tokenizer);
    sl_buffer contents = {0};
    sl_status status = sl_tokenizer_read(loading, "merges.txt", &contents);
    if (status == SL_OK)
        status = put_lines(loading, sl_tokenizer_without_bom(&contents));
    sl_buffer_free(&contents);
    return status;
}

static sl_text text_of(const json_t *string) {
    return (sl_text){json_string_value(string), json_string_length(string)};
}

static const char *type_of(const json_t *stage, const char *otherwise) {
    const char *type = json_string_value(json_object_get(stage, "type"));
    return type ? type : otherwise;
}

/* The first stage or option that is not BART's, or NULL. */
static const char *unsupported_part(const json_t *combined) {
    const json_t *model = json_object_get(combined, "model"),
                 *cutter = json_object_get(combined, "pre_tokenizer");
    if (strcmp(type_of(model, "BPE"), "BPE") != 0)
        return type_of(model, NULL);
    if (json_is_object(json_object_get(combined, "normalizer")))
        return type_of(json_object_get(combined, "normalizer"), "normalizer");
    if (strcmp(type_of(cutter, ""), "ByteLevel") != 0)
        return type_of(cutter, "pre_tokenizer");
    if (json_is_false(json_object_get(cutter, "use_regex")))
        return "use_regex";
    static const char *const options[] = {"dropout", "continuing_subword_prefix", "end_of_word_suffix",
                                          "ignore_merges"};
    for (int i = 0; i < SL_COUNT(options); i++) {
        const json_t *value = json_object_get(model, options[i]);
        if (json_is_true(value) || json_string_length(value) || json_number_value(value) != 0)
            return options[i];
    }
    return NULL;
}

static sl_status load_combined(sl_tokenizer_loading *loading) {
    const char *file = "tokenizer.json", *part = unsupported_part(loading->combined);
    if (part)
        return sl_tokenizer_refuse(loading, file,
                                   "\"%.80s\" is unsupported; this model needs plain byte-level BPE", part);
    json_t *model = json_object_get(loading->combined, "model"), *merges = json_object_get(model, "merges");
    SL_TRY(sl_vocabulary_put_object(loading, file, json_object_get(model, "vocab")));
    sl_vocabulary_sort(loading->tokenizer);
    if (!json_is_array(merges))
        return sl_tokenizer_refuse(loading, file, "model.merges must be a list");
    for (size_t i = 0; i < json_array_size(merges); i++) {
        const json_t *merge = json_array_get(merges, i);
        SL_TRY(json_array_size(merge) == 2 ? put_merge(loading, file, text_of(json_array_get(merge, 0)),
                                                       text_of(json_array_get(merge, 1)))
                                           : put_line(loading, file, text_of(merge)));
    }
    return SL_OK;
}

static int by_pair(const void *left, const void *right) {
    uint64_t a = ((const sl_merge *)left)->pair, b = ((const sl_merge *)right)->pair;
    return (a > b) - (a < b);
}

/* A pair that is listed twice has its last rank, as in transformers. */
static void sort_merges(sl_buffer *list) {
    sl_merge *merges = (sl_merge *)list->bytes;
    size_t count = list->length / sizeof *merges, kept = 0;
    if (count)
        qsort(merges, count, sizeof *merges, by_pair);
    for (size_t i = 0; i < count; i++) {
        if (kept && merges[kept - 1].pair == merges[i].pair)
            merges[kept - 1].rank = SL_MAX(merges[kept - 1].rank, merges[i].rank);
        else
            merges[kept++] = merges[i];
    }
    list->length = kept * sizeof *merges;
}

const sl_merge *sl_bpe_merge(const sl_tokenizer *tokenizer, int32_t left, int32_t right) {
    sl_merge wanted = {.pair = pair_of(left, right)};
    size_t count = tokenizer->merges.length / sizeof wanted;
    return count ? bsearch(&wanted, tokenizer->merges.bytes, count, sizeof wanted, by_pair) : NULL;
}

sl_status sl_bpe_load(sl_tokenizer_loading *loading) {
    SL_TRY(sl_tokenizer_read_json(loading, "tokenizer.json", false, &loading->combined));
    SL_TRY(loading->combined ? load_combined(loading) : load_pair_of_files(loading));
    sort_merges(&loading->tokenizer->merges);
    find_bytes(loading->tokenizer);
    /* transformers lets this setting overrule the one in tokenizer.json. */
    loading->tokenizer->prefix_space = json_is_true(json_object_get(loading->config, "add_prefix_space"));
    return sl_added_load(loading);
}
