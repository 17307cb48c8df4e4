/* Tokens to text, as transformers' decode() writes it. Each pass keeps the tokens' offsets true. */
#include "text/tokenizer/internal.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

typedef struct {
    sl_buffer text;
    int32_t *starts; /* [count + 1]: token i wrote [starts[i], starts[i + 1]) */
    int count;
    bool spares_quotes;
} draft;

static sl_piece piece_at(const sl_tokenizer *tokenizer, int32_t id) {
    return id >= 0 && id < tokenizer->size ? tokenizer->pieces[id] : (sl_piece){0};
}

int sl_tokenizer_tail(const sl_tokenizer *tokenizer, int32_t id) {
    const char *piece = sl_tokenizer_piece(tokenizer, id);
    sl_text text = {piece, strlen(piece)};
    UChar32 first = sl_char_at(text, 0);
    bool is_space = !tokenizer->spm && first == 0x120; /* as byte-level BPE spells it */
    return sl_is_in_word(first) && !is_space ? (int)text.length : 0;
}

static bool is_silent(sl_piece piece) {
    return piece.role == SL_PIECE_ABSENT || piece.role == SL_PIECE_SPECIAL;
}

/* A piece with a character outside the byte alphabet stands for itself. */
static void write_bytes(sl_buffer *out, sl_text piece) {
    char *room = sl_buffer_reserve(out, piece.length);
    size_t used = 0;
    for (int32_t at = 0; room && at < (int32_t)piece.length;) {
        UChar32 character;
        U8_NEXT(piece.bytes, at, (int32_t)piece.length, character);
        int byte = sl_bpe_byte(character);
        if (byte < 0) {
            sl_buffer_append(out, piece.bytes, piece.length);
            return;
        }
        room[used++] = (char)byte;
    }
    if (room)
        sl_buffer_commit(out, used);
}

static void write_unmarked(sl_buffer *out, const char *piece) {
    while (*piece) {
        bool space = !strncmp(piece, SL_SPACE_MARK, strlen(SL_SPACE_MARK));
        bool nul = !strncmp(piece, SL_NUL_STAND_IN, strlen(SL_NUL_STAND_IN));
        sl_buffer_append(out, space ? " " : nul ? "" : piece, 1);
        piece += space ? strlen(SL_SPACE_MARK) : nul ? strlen(SL_NUL_STAND_IN) : 1;
    }
}

static void write_piece(sl_buffer *out, sl_piece piece, bool after_added) {
    bool after_space = out->length && out->bytes[out->length - 1] == ' ';
    bool own_space = strncmp(piece.text.bytes, SL_SPACE_MARK, strlen(SL_SPACE_MARK)) == 0;
    if ((after_added || piece.role == SL_PIECE_ADDED) && !after_space && !own_space)
        sl_buffer_puts(out, " ");
    if (piece.role == SL_PIECE_BYTE && piece.text.length == strlen("<0x00>")) {
        char byte = (char)strtol(piece.text.bytes + 1, NULL, 16);
        sl_buffer_append(out, &byte, 1);
    } else {
        write_unmarked(out, piece.role == SL_PIECE_UNKNOWN ? "<unk>" : piece.text.bytes);
    }
}

static void write_all(const sl_tokenizer *tokenizer, const int32_t *ids, draft *work) {
    bool after_added = false;
    sl_buffer_puts(&work->text, "");
    for (int i = 0; i < work->count; i++) {
        sl_piece piece = piece_at(tokenizer, ids[i]);
        work->starts[i] = (int32_t)work->text.length;
        if (is_silent(piece))
            continue;
        if (tokenizer->spm)
            write_piece(&work->text, piece, after_added);
        else
            write_bytes(&work->text, piece.text);
        after_added = piece.role == SL_PIECE_ADDED;
    }
    work->starts[work->count] = (int32_t)work->text.length;
}

/* One rewriting of a draft, from left to right. */
typedef struct {
    draft *work;
    sl_buffer out;
    int32_t read; /* bytes of the old text dealt with */
    int moved;    /* offsets brought up to date */
} pass;

/* Writes `length` bytes for the old text up to `end`. An offset inside it stays inside. */
static void advance(pass *step, int32_t end, const char *bytes, int32_t length) {
    for (int32_t *starts = step->work->starts; step->moved <= step->work->count && starts[step->moved] < end;
         step->moved++)
        starts[step->moved] =
            (int32_t)step->out.length + SL_MIN(starts[step->moved] - step->read, SL_MAX(length - 1, 0));
    sl_buffer_append(&step->out, bytes, (size_t)length);
    step->read = end;
}

static void keep(pass *step, int32_t end) {
    advance(step, end, step->work->text.bytes + step->read, end - step->read);
}

static bool finish(pass *step) {
    keep(step, (int32_t)step->work->text.length);
    while (step->moved <= step->work->count)
        step->work->starts[step->moved++] = (int32_t)step->out.length;
    sl_buffer_free(&step->work->text);
    step->work->text = step->out;
    return !step->out.failed;
}

/* SentencePiece writes U+FFFD for each stray byte, and byte-level BPE for each cut character. */
static bool repair(draft *work, bool each_byte) {
    pass step = {.work = work};
    for (int32_t at = 0, length = (int32_t)work->text.length; at < length;) {
        int32_t start = at;
        UChar32 character;
        U8_NEXT(work->text.bytes, at, length, character);
        if (character < 0) {
            at = each_byte ? start + 1 : at;
            keep(&step, start);
            advance(&step, at, "\xef\xbf\xbd", 3);
        }
    }
    return finish(&step);
}

static bool strip(draft *work) {
    int32_t length = (int32_t)work->text.length;
    /* u_isspace is Python's idea of a space. */
    sl_span bare = sl_token_span_trim(work->text.bytes, (sl_span){0, length}, u_isspace);
    pass step = {.work = work};
    advance(&step, bare.start, "", 0);
    keep(&step, bare.end);
    advance(&step, length, "", 0);
    return finish(&step);
}

/* Drops the spaces of `pattern` wherever it occurs. */
static bool close_up(draft *work, const char *pattern) {
    pass step = {.work = work};
    const char *bytes = work->text.bytes, *end = bytes + work->text.length, *found;
    size_t length = strlen(pattern);
    for (const char *from = bytes; (found = memmem(from, (size_t)(end - from), pattern, length));
         from = found + length) {
        bool opens_quotation =
            work->spares_quotes && pattern[1] == '\'' && pattern[2] != ' ' && found + length < end &&
            (found[length] == '\'' ||
             sl_is_wordy(sl_char_at((sl_text){bytes, work->text.length}, (int32_t)(found + length - bytes))));
        for (const char *at = found; !opens_quotation && at < found + length; at++) {
            if (*at == ' ') {
                keep(&step, (int32_t)(at - bytes));
                advance(&step, (int32_t)(at - bytes) + 1, "", 0);
            }
        }
    }
    return finish(&step);
}

static bool compose(const sl_tokenizer *tokenizer, const int32_t *ids, draft *work) {
    static const char *const patterns[] = {" .",   " ?",  " !",  " ,",   " ' ",
                                           " n't", " 'm", " 's", " 've", " 're"};
    write_all(tokenizer, ids, work);
    bool done = !work->text.failed && repair(work, tokenizer->spm) && (!tokenizer->spm || strip(work));
    for (int i = 0; done && tokenizer->clean_spaces && i < SL_COUNT(patterns); i++)
        done = close_up(work, patterns[i]);
    return done;
}

static sl_status decode(const sl_tokenizer *tokenizer, const int32_t *ids, int count, bool spares_quotes,
                        sl_arena *arena, sl_text *text, sl_span *spans, sl_error *error) {
    draft work = {
        .starts = calloc((size_t)count + 1, sizeof(int32_t)), .count = count, .spares_quotes = spares_quotes};
    *text = (sl_text){0};
    if (!work.starts)
        return sl_no_memory(error);
    if (compose(tokenizer, ids, &work))
        *text = (sl_text){sl_arena_copy(arena, work.text.bytes, work.text.length), work.text.length};
    for (int i = 0; text->bytes && spans && i < count; i++)
        spans[i] = is_silent(piece_at(tokenizer, ids[i]))
                       ? SL_NO_SPAN
                       : sl_token_span_tidy(*text, (sl_span){work.starts[i], work.starts[i + 1]});
    free(work.starts);
    sl_buffer_free(&work.text);
    return text->bytes ? SL_OK : sl_no_memory(error);
}

sl_status sl_tokenizer_decode(const sl_tokenizer *tokenizer, const int32_t *ids, int count, sl_arena *arena,
                              sl_text *text, sl_span *spans, sl_error *error) {
    return decode(tokenizer, ids, count, false, arena, text, spans, error);
}

sl_status sl_tokenizer_decode_quotes(const sl_tokenizer *tokenizer, const int32_t *ids, int count,
                                     sl_arena *arena, sl_text *text, sl_span *spans, sl_error *error) {
    return decode(tokenizer, ids, count, true, arena, text, spans, error);
}
