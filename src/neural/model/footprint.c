#include "neural/model/footprint.h"

#include "neural/checkpoint/gzip.h"

#include <unistd.h>

enum {
    TOKENIZER_BYTES_PER_PIECE = 300,
    TOKENIZER_BYTES_PER_FILE_BYTE = 10,
    FIREFOX_TABLE_BYTES = 3 << 20, /* positions, and a scale for each output */
    SLACK_BYTES = 2 << 20,         /* weights lie in huge pages, and the last is partly empty */
};

/* A size past the limit is a fault of the file, which loading will name. */
static sl_status unpacked_size(const char *folder, const char *name, int64_t most, size_t *bytes,
                               sl_error *error) {
    sl_model_file file;
    SL_TRY(sl_model_file_open(folder, name, &file, error));
    int64_t stated = sl_gzip_stated_size(&file);
    *bytes = stated <= most ? (size_t)stated : 0;
    close(file.descriptor);
    return SL_OK;
}

sl_status sl_footprint_of_firefox(const sl_checkpoint *files, sl_precision precision, size_t *bytes,
                                  sl_error *error) {
    const sl_firefox_files *names = &files->firefox;
    size_t size;
    SL_TRY(unpacked_size(files->folder, names->model, SL_FIREFOX_MAX_MODEL, &size, error));
    /* The head is at most half of the file, and its screen takes a quarter of a byte a weight, or one. */
    *bytes = (precision == SL_INT8 ? size + size / 8 : size * (sizeof(float) + 1)) + FIREFOX_TABLE_BYTES +
             SLACK_BYTES;
    int vocabularies = strcmp(names->vocabularies[SL_SOURCE], names->vocabularies[SL_TARGET]) != 0 ? 2 : 1;
    for (int side = 0; side < vocabularies; side++) {
        SL_TRY(
            unpacked_size(files->folder, names->vocabularies[side], SL_FIREFOX_MAX_VOCABULARY, &size, error));
        *bytes += size * TOKENIZER_BYTES_PER_FILE_BYTE;
    }
    return SL_OK;
}

size_t sl_footprint_of_rehearsal(const sl_model *model, size_t matrix_bytes) {
    const sl_tokenizer *source = model->tokenizers[SL_SOURCE], *target = model->tokenizers[SL_TARGET];
    size_t pieces =
        (size_t)sl_tokenizer_size(source) + (target != source ? (size_t)sl_tokenizer_size(target) : 0);
    return matrix_bytes + sl_store_bytes(model->store) + pieces * TOKENIZER_BYTES_PER_PIECE + SLACK_BYTES;
}
