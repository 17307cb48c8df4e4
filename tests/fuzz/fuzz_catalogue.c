/* Mozilla's list of models. Whatever it says, no name in the cache may leave its folder. */
#include "neural/checkpoint/listing.h"
#include "neural/checkpoint/remote.h"

#include <stdlib.h>
#include <string.h>

static void check_file(const json_t *list, const sl_listed_file *file) {
    sl_path url;
    sl_error error;
    if (strchr(file->name, '/') || strstr(sl_path_of("/%s/", file->path).text, "/../"))
        abort();
    sl_remote_join("http://127.0.0.1/db/models.json", json_string_value(json_object_get(list, "baseUrl")),
                   file->path, &url, &error);
}

static void check_plan(const json_t *list, const char *const *languages, int count) {
    sl_error error;
    sl_buffer pairs = {0};
    sl_listing_plan(list, languages, count, &pairs, &error);
    for (size_t i = 0; i < pairs.length / sizeof(sl_firefox_pair); i++) {
        const sl_firefox_pair *pair = (const sl_firefox_pair *)pairs.bytes + i;
        sl_listed_model model;
        sl_status status = sl_listing_choose(list, pair, &model, &error);
        if (status == SL_NOT_FOUND || strpbrk(pair->source, "./") || strpbrk(pair->target, "./"))
            abort();
        for (int file = 0; status == SL_OK && file <= model.vocabulary_count; file++)
            check_file(list, file ? &model.vocabularies[file - 1] : &model.model);
    }
    sl_buffer_free(&pairs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sl_error error;
    json_t *list = json_loadb((const char *)data, size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (list && sl_listing_check(list, &error) == SL_OK) {
        check_plan(list, (const char *[]){"all"}, 1);
        check_plan(list, (const char *[]){"fr", "zh-TW"}, 2);
    }
    json_decref(list);
    return 0;
}
