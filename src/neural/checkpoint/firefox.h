/* A folder of Firefox's files: model.PAIR.*.bin, and vocab.*.spm or srcvocab.*.spm and trgvocab.*.spm.
 * Any of them may be gzipped. */
#ifndef SL_NEURAL_CHECKPOINT_FIREFOX_H
#define SL_NEURAL_CHECKPOINT_FIREFOX_H

#include "neural/checkpoint/files.h"

enum {
    SL_FIREFOX_MAX_MODEL = 256 << 20, /* bytes, unpacked */
    SL_FIREFOX_MAX_VOCABULARY = 16 << 20,
};

typedef struct {
    char source[32], target[32]; /* "zh_Hant" */
} sl_firefox_pair;

typedef struct {
    char model[NAME_MAX + 1];
    char vocabularies[2][NAME_MAX + 1]; /* of the source and the target; they may be the same */
    sl_firefox_pair pair;
} sl_firefox_files;

/* Reads "en-pt", "enpt" or "zh_hanten". False when it is not two different languages. */
bool sl_firefox_pair_parse(const char *text, sl_firefox_pair *pair);

bool sl_firefox_is_in(const char *folder);
sl_status sl_firefox_find(const char *folder, sl_firefox_files *files, sl_error *error);

#endif
