/* Translates a text and prints which words became which:  translate MODEL TARGET_LANG TEXT */
#include <searchlight/searchlight.h>

#include <stdio.h>
#include <string.h>

static void print_links(const sl_alignment *alignment) {
    for (int at = 0; alignment && at < alignment->link_count; at++) {
        sl_link link = alignment->links[at];
        sl_text source = alignment->source_words[link.source].text;
        sl_text target = alignment->target_words[link.target].text;
        printf("%.*s -> %.*s (%.2f)\n", (int)source.length, source.bytes, (int)target.length, target.bytes,
               link.weight);
    }
}

static sl_status translate(sl_engine *engine, const char *language, const char *text, sl_error *error) {
    sl_item item = {.text = {text, strlen(text)}};
    sl_request request = {.task = SL_TRANSLATE, .items = &item, .item_count = 1, .target_lang = language};
    sl_job *job;
    if (sl_engine_run(engine, &request, &job, error) != SL_OK)
        return error->status;

    const sl_result *result = sl_job_result(job, 0);
    *error = result->error; /* each item succeeds or fails alone */
    if (error->status == SL_OK) {
        printf("%.*s\n", (int)result->translation.length, result->translation.bytes);
        for (int at = 0; at < result->sentence_count; at++)
            print_links(result->sentences[at].best.alignment);
    }
    sl_job_free(job);
    return error->status;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fprintf(stderr, "usage: %s MODEL TARGET_LANG TEXT\n", arguments[0]);
        return 2;
    }
    sl_model *model = NULL;
    sl_engine *engine = NULL;
    sl_error error;
    bool fine = sl_model_load(arguments[1], NULL, &model, &error) == SL_OK &&
                sl_engine_create(&model, 1, NULL, &engine, &error) == SL_OK &&
                translate(engine, arguments[2], arguments[3], &error) == SL_OK;
    if (!fine)
        fprintf(stderr, "%s\n", error.detail);
    sl_engine_free(engine);
    sl_model_free(model);
    return fine ? 0 : 1;
}
