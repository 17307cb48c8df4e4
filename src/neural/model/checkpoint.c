#include "neural/model/checkpoint.h"

#include "neural/checkpoint/gzip.h"

#include <stdlib.h>
#include <unistd.h>

#define MARIAN_SETTINGS "special:model.yml"

enum {
    MAX_SETTINGS_BYTES = 32 << 10
};

bool sl_checkpoint_is_in(const char *folder) {
    return sl_folder_has(folder, "config.json") || sl_firefox_is_in(folder);
}

sl_status sl_checkpoint_identify(const char *folder, sl_checkpoint *files, sl_error *error) {
    files->folder = folder;
    if (!sl_weights_file_in(folder) && sl_firefox_is_in(folder)) {
        files->family = &sl_family_firefox;
        return sl_firefox_find(folder, &files->firefox, error);
    }
    SL_TRY(sl_config_open(folder, "config.json", &files->config, error));
    SL_TRY(sl_config_open(folder, "tokenizer_config.json", &files->tokenizer_config, error));
    return sl_family_find(&files->config, &files->tokenizer_config, &files->family, error);
}

static sl_status read_marian_settings(sl_checkpoint *files, sl_error *error) {
    char text[MAX_SETTINGS_BYTES + 1] = "";
    const sl_stored_tensor *item = sl_weights_find(files->weights, MARIAN_SETTINGS);
    if (!item || item->count > MAX_SETTINGS_BYTES)
        return sl_fail(error, SL_BAD_MODEL,
                       "%s must hold its settings, " MARIAN_SETTINGS ", in at most %d bytes",
                       files->firefox.model, MAX_SETTINGS_BYTES);
    SL_TRY(sl_weights_read_bytes(files->weights, item, 0, item->count, text, error));
    return sl_config_parse_yaml(MARIAN_SETTINGS, text, &files->config, error);
}

sl_status sl_checkpoint_open(sl_checkpoint *files, sl_error *error) {
    if (files->family != &sl_family_firefox)
        return sl_weights_open(files->folder, &files->weights, error);
    SL_TRY(sl_weights_open_marian(files->folder, files->firefox.model, &files->weights, error));
    return read_marian_settings(files, error);
}

static sl_status load_vocabulary(const char *folder, const char *name, sl_tokenizer **tokenizer,
                                 sl_error *error) {
    sl_model_file file;
    SL_TRY(sl_gzip_open(folder, name, SL_FIREFOX_MAX_VOCABULARY, &file, error));
    size_t size = (size_t)file.size;
    char *bytes = malloc(size + 1);
    sl_status status = bytes ? sl_model_file_read(&file, 0, size, bytes, error) : sl_no_memory(error);
    if (status == SL_OK)
        status = sl_tokenizer_from_pieces(folder, name, (sl_text){bytes, size}, tokenizer, error);
    free(bytes);
    close(file.descriptor);
    return status;
}

static sl_status load_tokenizer(const sl_checkpoint *files, sl_side_name side, sl_model *model,
                                sl_error *error) {
    if (files->family == &sl_family_firefox)
        return load_vocabulary(files->folder, files->firefox.vocabularies[side], &model->tokenizers[side],
                               error);
    return sl_tokenizer_load(files->folder, files->family->tokenizer, side, &model->tokenizers[side], error);
}

sl_status sl_checkpoint_load_tokenizers(const sl_checkpoint *files, sl_model *model, sl_error *error) {
    const sl_firefox_files *firefox = &files->firefox;
    SL_TRY(load_tokenizer(files, SL_SOURCE, model, error));
    if (files->family->tokenizer == SL_TOKENIZER_MARIAN ||
        strcmp(firefox->vocabularies[SL_SOURCE], firefox->vocabularies[SL_TARGET]) != 0)
        return load_tokenizer(files, SL_TARGET, model, error);
    model->tokenizers[SL_TARGET] = model->tokenizers[SL_SOURCE];
    return SL_OK;
}

sl_status sl_checkpoint_frame(sl_checkpoint *files, sl_model *model, sl_error *error) {
    if (files->family == &sl_family_firefox)
        return sl_model_offer(model, files->firefox.pair.source, files->firefox.pair.target, NULL, error);
    return files->family->frame(&files->config, &files->tokenizer_config, model, error);
}

void sl_checkpoint_close(sl_checkpoint *files) {
    sl_weights_close(files->weights);
    sl_config_close(&files->config);
    sl_config_close(&files->tokenizer_config);
}
