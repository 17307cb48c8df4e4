/* The SentencePiece kinds: how each numbers its pieces, and cutting text with them. */
#include "text/tokenizer/internal.h"

#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

static sl_status load_model(sl_tokenizer_loading *loading, const char *file) {
    sl_buffer contents = {0};
    sl_status status = sl_tokenizer_read(loading, file, &contents);
    if (status == SL_OK) {
        status = sl_spm_load((sl_text){contents.bytes, contents.length}, &loading->tokenizer->spm);
        if (status == SL_NO_MEMORY)
            status = sl_no_memory(loading->error);
        else if (status != SL_OK)
            status = sl_tokenizer_refuse(loading, file, "is cut or not a SentencePiece model; get it again");
    }
    sl_buffer_free(&contents);
    return status;
}

static sl_status put_pieces(sl_tokenizer_loading *loading, const char *file, int first, int shift) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    for (int index = first; index < sl_spm_size(tokenizer->spm); index++) {
        sl_piece piece = sl_spm_piece(tokenizer->spm, index);
        SL_TRY(sl_vocabulary_put(loading, file, index + shift, piece));
        if (piece.role == SL_PIECE_UNKNOWN)
            tokenizer->unknown = index + shift;
    }
    return SL_OK;
}

static sl_status load_plain(sl_tokenizer_loading *loading) {
    SL_TRY(load_model(loading, "spiece.model"));
    return put_pieces(loading, "spiece.model", 0, 0);
}

static sl_status load_t5(sl_tokenizer_loading *loading) {
    const char *file = "tokenizer_config.json";
    if (json_is_false(json_object_get(loading->config, "legacy")) &&
        json_is_false(json_object_get(loading->config, "add_prefix_space")))
        return sl_tokenizer_refuse(loading, file, "add_prefix_space false is unsupported for T5Tokenizer");
    const json_t *given = json_object_get(loading->config, "extra_ids");
    double extra = given ? sl_vocabulary_json_id(given) : 100;
    if (extra < 0 || extra > 65536)
        return sl_tokenizer_refuse(loading, file, "extra_ids must be a number from 0 to 65536");
    SL_TRY(load_plain(loading));
    for (int number = (int)extra - 1; number >= 0; number--) {
        char token[32];
        snprintf(token, sizeof token, "<extra_id_%d>", number);
        SL_TRY(
            sl_vocabulary_put(loading, file, loading->tokenizer->size, sl_piece_of(token, SL_PIECE_SPECIAL)));
    }
    return SL_OK;
}

/* The ids come from a JSON file; SentencePiece only says which of the pieces are bytes. */
static sl_status load_mapped(sl_tokenizer_loading *loading, const char *model, const char *vocabulary) {
    sl_tokenizer *tokenizer = loading->tokenizer;
    SL_TRY(load_model(loading, model));
    SL_TRY(sl_vocabulary_put_file(loading, vocabulary));
    sl_vocabulary_sort(tokenizer);
    for (int index = 0; index < sl_spm_size(tokenizer->spm); index++) {
        sl_piece piece = sl_spm_piece(tokenizer->spm, index);
        int32_t id = piece.role == SL_PIECE_BYTE ? sl_tokenizer_id(tokenizer, piece.text.bytes) : -1;
        if (id >= 0)
            tokenizer->pieces[id].role = SL_PIECE_BYTE;
    }
    return SL_OK;
}

static sl_status load_marian(sl_tokenizer_loading *loading) {
    if (loading->side == SL_SOURCE)
        return load_mapped(loading, "source.spm", "vocab.json");
    bool separate = json_is_true(json_object_get(loading->config, "separate_vocabs"));
    return load_mapped(loading, "target.spm", separate ? "target_vocab.json" : "vocab.json");
}

static sl_status load_m2m100(sl_tokenizer_loading *loading) {
    SL_TRY(load_mapped(loading, "sentencepiece.bpe.model", "vocab.json"));
    return sl_languages_put_standard(loading, (int)(loading->tokenizer->entries.length / sizeof(sl_entry)));
}

/* fairseq puts four tokens where SentencePiece has three. */
static sl_status load_fairseq(sl_tokenizer_loading *loading) {
    static const char *const first[] = {"<s>", "<pad>", "</s>", "<unk>"};
    const char *file = "sentencepiece.bpe.model";
    SL_TRY(load_model(loading, file));
    for (int id = 0; id < SL_COUNT(first); id++)
        SL_TRY(sl_vocabulary_put(loading, file, id, sl_piece_of(first[id], SL_PIECE_SPECIAL)));
    SL_TRY(put_pieces(loading, file, 3, 1));
    /* NLLB's languages are added tokens, which its files may place otherwise. */
    if (loading->tokenizer->kind == SL_TOKENIZER_NLLB)
        return SL_OK;
    return sl_languages_put_standard(loading, loading->tokenizer->size);
}

sl_status sl_pieces_load(sl_tokenizer_loading *loading) {
    switch (loading->tokenizer->kind) {
    case SL_TOKENIZER_PLAIN:
        return load_plain(loading);
    case SL_TOKENIZER_T5:
        return load_t5(loading);
    case SL_TOKENIZER_MARIAN:
        return load_marian(loading);
    case SL_TOKENIZER_M2M100:
        return load_m2m100(loading);
    default:
        return load_fairseq(loading);
    }
}

/* SentencePiece joins a run of unknown characters into one token in quadratic time. So long runs are
 * first found window by window, and each is replaced by one character that no vocabulary holds. */
enum {
    WINDOW = 1024,
    LONG_RUN = 128
};
#define STAND_IN "\xf4\x8f\xbf\xbd" /* U+10FFFD, private use */

typedef struct {
    int32_t after;   /* the offset in the shortened text just past a stand-in */
    int32_t dropped; /* bytes, up to there */
} gap;

typedef struct {
    sl_text text;
    int32_t window, copied; /* offsets in `text` */
    sl_buffer shortened, gaps;
} shortening;

static bool shorten_run(void *context, sl_piece piece, sl_span span) {
    shortening *work = context;
    if (piece.role != SL_PIECE_UNKNOWN || span.end - span.start < LONG_RUN)
        return true;
    sl_buffer_append(&work->shortened, work->text.bytes + work->copied,
                     (size_t)(work->window + span.start - work->copied));
    sl_buffer_puts(&work->shortened, STAND_IN);
    work->copied = work->window + span.end;
    gap made = {(int32_t)work->shortened.length, work->copied - (int32_t)work->shortened.length};
    return sl_buffer_append(&work->gaps, &made, sizeof made);
}

static sl_status shorten(const sl_spm *spm, shortening *work) {
    const char *bytes = work->text.bytes;
    int32_t length = (int32_t)work->text.length;
    while (length - work->window > 2 * WINDOW) {
        int32_t end = work->window + WINDOW;
        U8_SET_CP_START((const uint8_t *)bytes, work->window, end);
        sl_text window = {bytes + work->window, (size_t)(end - work->window)};
        if (!memchr(window.bytes, ' ', window.length))
            SL_TRY(sl_spm_encode(spm, window, shorten_run, work));
        work->window = end;
    }
    if (work->copied)
        sl_buffer_append(&work->shortened, bytes + work->copied, (size_t)(length - work->copied));
    return work->shortened.failed ? SL_NO_MEMORY : SL_OK;
}

typedef struct {
    const sl_tokenizer *tokenizer;
    sl_token_list *list;
    int32_t base, shift; /* from an offset that SentencePiece gives to one in the whole text */
    const gap *gaps;
    size_t gaps_left;
} receiving;

static int32_t restore(receiving *work, int32_t offset) {
    for (; work->gaps_left && work->gaps->after <= offset; work->gaps++, work->gaps_left--)
        work->shift = work->gaps->dropped;
    return work->base + work->shift + offset;
}

/* Even an unknown piece is looked up by its text: Marian's vocabulary holds those of both sides. */
static bool receive(void *context, sl_piece piece, sl_span span) {
    receiving *work = context;
    const sl_tokenizer *tokenizer = work->tokenizer;
    bool has_nul = strlen(piece.text.bytes) != piece.text.length;
    int32_t id = has_nul ? -1 : sl_tokenizer_id(tokenizer, piece.text.bytes);
    span.start = restore(work, span.start);
    span.end = restore(work, span.end);
    return sl_token_list_add(work->list, sl_vocabulary_text_id(tokenizer, id), span);
}

sl_status sl_pieces_encode(const sl_tokenizer *tokenizer, sl_text text, sl_span range, sl_token_list *list) {
    shortening work = {.text = {text.bytes + range.start, (size_t)(range.end - range.start)}};
    sl_status status = shorten(tokenizer->spm, &work);
    if (status == SL_OK) {
        receiving receiver = {
            tokenizer, list, range.start, 0, (const gap *)work.gaps.bytes, work.gaps.length / sizeof(gap)};
        sl_text input = work.copied ? (sl_text){work.shortened.bytes, work.shortened.length} : work.text;
        status = sl_spm_encode(tokenizer->spm, input, receive, &receiver);
    }
    sl_buffer_free(&work.shortened);
    sl_buffer_free(&work.gaps);
    return status;
}
