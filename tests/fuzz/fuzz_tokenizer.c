/* A tokenizer's folder and a text, in one input: a digit for the kind, the text, then each file as "\n@@",
 * a letter for its name and its contents. Whatever loads must give sound ids, spans and text. */
#include "base/numbers.h"
#include "text/tokenizer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>
#include <unistd.h>

#define SEPARATOR "\n@@"
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), abort()))

static const char *const names[] = {
    "tokenizer_config.json",
    "tokenizer.json",
    "vocab.json",
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    "spiece.model",
    "sentencepiece.bpe.model",
    "source.spm",
};
static char folder[] = "/tmp/searchlight-fuzz-XXXXXX";

static const char *path_of(int name) {
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, names[name]);
    return path;
}

static void remove_folder(void) {
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    REQUIRE(mkdtemp(folder));
    return atexit(remove_folder);
}

/* What comes before the next separator. */
static sl_text take_part(sl_text *rest) {
    const char *end = memmem(rest->bytes, rest->length, SEPARATOR, strlen(SEPARATOR));
    sl_text part = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length};
    size_t taken = part.length + (end ? strlen(SEPARATOR) : 0);
    *rest = (sl_text){rest->bytes + taken, rest->length - taken};
    return part;
}

static void write_files(sl_text rest) {
    while (rest.length) {
        sl_text part = take_part(&rest);
        if (!part.length || part.bytes[0] < 'a' || part.bytes[0] >= 'a' + SL_COUNT(names))
            continue;
        FILE *file = fopen(path_of(part.bytes[0] - 'a'), "wb");
        REQUIRE(file);
        fwrite(part.bytes + 1, 1, part.length - 1, file);
        fclose(file);
    }
}

static bool is_utf8(sl_text text) {
    UErrorCode problem = U_ZERO_ERROR;
    u_strFromUTF8(NULL, 0, NULL, text.bytes, (int32_t)text.length, &problem);
    return problem != U_INVALID_CHAR_FOUND;
}

static void check_span(sl_text text, sl_span span) {
    REQUIRE(0 <= span.start && span.start <= span.end && (size_t)span.end <= text.length);
    REQUIRE((size_t)span.start == text.length || !U8_IS_TRAIL(text.bytes[span.start]));
    REQUIRE((size_t)span.end == text.length || !U8_IS_TRAIL(text.bytes[span.end]));
}

static void check_decoding(const sl_tokenizer *tokenizer, const int32_t *ids, int count, sl_arena *arena) {
    sl_span *spans = SL_NEW(arena, sl_span, count);
    sl_text text;
    sl_error error;
    REQUIRE(sl_tokenizer_decode(tokenizer, ids, count, arena, &text, spans, &error) == SL_OK);
    REQUIRE(is_utf8(text));
    for (int i = 0; i < count; i++) {
        const char *piece = sl_tokenizer_piece(tokenizer, ids[i]);
        REQUIRE(is_utf8((sl_text){piece, strlen(piece)}));
        if (spans[i].start != -1)
            check_span(text, spans[i]);
    }
}

static void exercise(const sl_tokenizer *tokenizer, sl_text text) {
    sl_arena arena = {0};
    sl_tokens tokens;
    sl_error error;
    if (is_utf8(text) && sl_tokenizer_encode(tokenizer, text, &arena, &tokens, &error) == SL_OK) {
        int size = sl_tokenizer_text_size(tokenizer);
        for (int i = 0; i < tokens.count; i++) {
            REQUIRE(tokens.ids[i] >= 0 && tokens.ids[i] < size);
            check_span(text, tokens.spans[i]);
        }
        check_decoding(tokenizer, tokens.ids, tokens.count, &arena);
    }
    int32_t ids[64];
    int count = (int)SL_MIN(text.length, (size_t)SL_COUNT(ids));
    for (int i = 0; i < count; i++)
        ids[i] = (uint8_t)text.bytes[i] % (sl_tokenizer_size(tokenizer) + 2) - 1;
    check_decoding(tokenizer, ids, count, &arena);
    sl_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    sl_text rest = {(const char *)data + 1, size - 1}, text = take_part(&rest);
    write_files(rest);
    sl_tokenizer *tokenizer;
    sl_error error;
    if (sl_tokenizer_load(folder, data[0] % (SL_TOKENIZER_BYTE_BPE + 1), SL_SOURCE, &tokenizer, &error) ==
        SL_OK)
        exercise(tokenizer, text);
    sl_tokenizer_free(tokenizer);
    for (int name = 0; name < SL_COUNT(names); name++)
        unlink(path_of(name));
    return 0;
}
