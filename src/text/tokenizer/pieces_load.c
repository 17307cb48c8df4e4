/* The SentencePiece kinds: which files each reads, and how it numbers the pieces. */
#include "text/tokenizer/internal.h"

#include <stdio.h>

sl_status sl_pieces_open(sl_tokenizer_loading *loading, const char *file, sl_text model) {
    sl_status status = sl_charsmap_check(model);
    if (status == SL_OK)
        status = sl_spm_load(model, &loading->tokenizer->spm);
    if (status == SL_BAD_MODEL)
        return sl_tokenizer_refuse(loading, file,
                                   "is cut, damaged or not a SentencePiece model; get it again");
    return status == SL_OK ? SL_OK : sl_no_memory(loading->error);
}

static sl_status load_model(sl_tokenizer_loading *loading, const char *file) {
    sl_buffer contents = {0};
    sl_status status = sl_tokenizer_read(loading, file, &contents);
    if (status == SL_OK)
        status = sl_pieces_open(loading, file, (sl_text){contents.bytes, contents.length});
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

sl_status sl_pieces_load_alone(sl_tokenizer_loading *loading, const char *file, sl_text model) {
    SL_TRY(sl_pieces_open(loading, file, model));
    SL_TRY(put_pieces(loading, file, 0, 0));
    sl_vocabulary_sort(loading->tokenizer);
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
    return sl_languages_put_standard(loading,
                                     (int)(loading->tokenizer->entries.length / sizeof(sl_vocabulary_entry)));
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

static sl_status load_kind(sl_tokenizer_loading *loading) {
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

static bool has_only_json(const sl_tokenizer_loading *loading) {
    sl_tokenizer_kind kind = loading->tokenizer->kind;
    if (kind == SL_TOKENIZER_PLAIN || kind == SL_TOKENIZER_MARIAN || kind == SL_TOKENIZER_M2M100)
        return false;
    return !sl_tokenizer_has_file(loading,
                                  kind == SL_TOKENIZER_T5 ? "spiece.model" : "sentencepiece.bpe.model") &&
           sl_tokenizer_has_file(loading, "tokenizer.json");
}

sl_status sl_pieces_load(sl_tokenizer_loading *loading) {
    if (has_only_json(loading))
        return sl_rebuild_load(loading);
    SL_TRY(load_kind(loading));
    return sl_added_load(loading);
}
