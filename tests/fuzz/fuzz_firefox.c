/* The model file in a folder of Firefox's: gzip, Marian's items, their YAML, and a translation if it loads.
 */
#include "model_folder.h"
#include "searchlight/engine.h"

#include <fcntl.h>

static void add_vocabulary(void) {
    char bytes[4096];
    int seed = open(SL_FIXTURES "/smallest-firefox/vocab.enfr.spm", O_RDONLY);
    ssize_t size = read(seed, bytes, sizeof bytes);
    if (size <= 0)
        abort();
    rewrite_file(add_file("vocab.enfr.spm"), bytes, (size_t)size);
    close(seed);
}

static void translate(sl_model *model) {
    sl_error error;
    sl_engine *engine;
    sl_job *job;
    if (sl_engine_create(&model, 1, &(sl_engine_options){.threads = 1}, &engine, &error) != SL_OK)
        return;
    sl_request request = {
        .task = SL_TRANSLATE, .items = &(sl_item){.text = {"a b", 3}}, .item_count = 1, .max_tokens = 3};
    if (sl_engine_run(engine, &request, &job, &error) == SL_OK)
        sl_job_free(job);
    sl_engine_free(engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static int file;
    if (!file) {
        file = add_file("model.enfr.intgemm.alphas.bin");
        add_vocabulary();
    }
    rewrite_file(file, data, size);
    sl_error error;
    sl_model *model;
    sl_load_options options = {.precision = size % 2 ? SL_FLOAT32 : SL_AUTO_PRECISION};
    if (sl_model_load(folder, &options, &model, &error) == SL_OK)
        translate(model);
    sl_model_free(model);
    return 0;
}
