/* Loading a tokenizer of any kind, and refusing those that would give other ids than transformers. */
#include "text/tokenizer/internal.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    sl_tokenizer_kind kind;
} classes[] = {
    {"T5Tokenizer", SL_TOKENIZER_T5},
    {"MT5Tokenizer", SL_TOKENIZER_T5},
    {"MarianTokenizer", SL_TOKENIZER_MARIAN},
    {"M2M100Tokenizer", SL_TOKENIZER_M2M100},
    {"NllbTokenizer", SL_TOKENIZER_NLLB},
    {"MBartTokenizer", SL_TOKENIZER_MBART},
    {"MBart50Tokenizer", SL_TOKENIZER_MBART50},
    {"BartTokenizer", SL_TOKENIZER_BYTE_BPE},
    {"RobertaTokenizer", SL_TOKENIZER_BYTE_BPE},
};

sl_status sl_tokenizer_kind_of(const char *class_name, sl_tokenizer_kind *kind, sl_error *error) {
    for (int i = 0; i < SL_COUNT(classes); i++) {
        size_t length = strlen(classes[i].name);
        if (strncmp(class_name, classes[i].name, length) == 0 &&
            (!class_name[length] || strcmp(class_name + length, "Fast") == 0)) {
            *kind = classes[i].kind;
            return SL_OK;
        }
    }
    sl_error_set(error, SL_BAD_MODEL, "tokenizer_class \"%.80s\" is unsupported; the supported ones are %s",
                 class_name, classes[0].name);
    for (int i = 1; i < SL_COUNT(classes); i++)
        sl_error_set(error, SL_BAD_MODEL, "%s, %s", error->detail, classes[i].name);
    return SL_BAD_MODEL;
}

static sl_status read_config(sl_tokenizer_loading *loading) {
    const char *file = "tokenizer_config.json";
    SL_TRY(sl_tokenizer_read_json(loading, file, false, &loading->config));
    const char *name = json_string_value(json_object_get(loading->config, "tokenizer_class"));
    sl_tokenizer_kind named;
    if (name && sl_tokenizer_kind_of(name, &named, loading->error) != SL_OK)
        return sl_tokenizer_refuse(loading, file, "%s", loading->error->detail);
    if (json_is_true(json_object_get(loading->config, "do_lower_case")))
        return sl_tokenizer_refuse(loading, file, "do_lower_case is unsupported");
    loading->tokenizer->clean_spaces =
        json_is_true(json_object_get(loading->config, "clean_up_tokenization_spaces"));
    return SL_OK;
}

static sl_status load(sl_tokenizer_loading *loading) {
    SL_TRY(read_config(loading));
    return loading->tokenizer->kind == SL_TOKENIZER_BYTE_BPE ? sl_bpe_load(loading) : sl_pieces_load(loading);
}

static sl_tokenizer *create(sl_tokenizer_kind kind) {
    sl_tokenizer *tokenizer = malloc(sizeof *tokenizer);
    if (tokenizer)
        *tokenizer = (sl_tokenizer){.kind = kind, .unknown = -1};
    return tokenizer;
}

static sl_status finish(sl_tokenizer_loading *loading, sl_status status, sl_tokenizer **tokenizer) {
    json_decref(loading->config);
    json_decref(loading->combined);
    *tokenizer = status == SL_OK ? loading->tokenizer : NULL;
    if (status != SL_OK)
        sl_tokenizer_free(loading->tokenizer);
    return status;
}

sl_status sl_tokenizer_load(const char *folder, sl_tokenizer_kind kind, sl_side_name side,
                            sl_tokenizer **tokenizer, sl_error *error) {
    sl_tokenizer_loading loading = {
        .tokenizer = create(kind), .folder = folder, .side = side, .error = error};
    return finish(&loading, loading.tokenizer ? load(&loading) : sl_no_memory(error), tokenizer);
}

sl_status sl_tokenizer_from_pieces(const char *folder, const char *name, sl_text model,
                                   sl_tokenizer **tokenizer, sl_error *error) {
    sl_tokenizer_loading loading = {
        .tokenizer = create(SL_TOKENIZER_PLAIN), .folder = folder, .error = error};
    sl_status status = loading.tokenizer ? sl_pieces_load_alone(&loading, name, model) : sl_no_memory(error);
    return finish(&loading, status, tokenizer);
}

void sl_tokenizer_free(sl_tokenizer *tokenizer) {
    if (!tokenizer)
        return;
    sl_spm_free(tokenizer->spm);
    free(tokenizer->pieces);
    sl_buffer_free(&tokenizer->entries);
    sl_buffer_free(&tokenizer->added);
    sl_buffer_free(&tokenizer->merges);
    sl_arena_free(&tokenizer->arena);
    free(tokenizer);
}
