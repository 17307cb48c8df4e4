/* Loading a folder: its description, settings, directions and refusals. */
#include "base/numbers.h"
#include "neural/checkpoint/files.h"
#include "neural/model/model.h"
#include "support/scratch.h"
#include "support/suite.h"

static sl_model *load(const char *name, const sl_load_options *options) {
    sl_model *model;
    sl_error error;
    ck_assert_msg(sl_model_load(name, options, &model, &error) == SL_OK, "%s", error.detail);
    return model;
}

static void assert_says(const sl_error *error, const char *cause) {
    ck_assert_msg(strstr(error->detail, cause), "\"%s\" lacks \"%s\"", error->detail, cause);
}

static void assert_refused(const char *name, const sl_load_options *options, sl_status status,
                           const char *cause) {
    sl_model *model;
    sl_error error;
    ck_assert_int_eq(sl_model_load(name, options, &model, &error), status);
    ck_assert_ptr_null(model);
    assert_says(&error, cause);
}

static sl_frame frame_for(const sl_model *model, const char *source, const char *target, const char *prompt) {
    sl_frame frame;
    sl_error error;
    sl_text text = {prompt, prompt ? strlen(prompt) : 0};
    ck_assert_msg(sl_model_frame(model, source, target, text, &frame, &error) == SL_OK, "%s", error.detail);
    return frame;
}

static void assert_no_frame(const sl_model *model, const char *source, const char *target,
                            const char *cause) {
    sl_frame frame;
    sl_error error;
    ck_assert_int_eq(sl_model_frame(model, source, target, (sl_text){0}, &frame, &error), SL_INVALID);
    assert_says(&error, cause);
}

START_TEST(a_bundled_name_and_a_copy_are_the_same_revision) {
    sl_model *bundled = load("toy-marian", &(sl_load_options){.bundled_folder = SL_FIXTURES});
    const char *folder = sl_scratch_copy("toy-marian");
    sl_model *copy = load(sl_path_of("%s/", folder).text, NULL), *other = load(SL_FIXTURES "/toy-t5", NULL);
    ck_assert_str_eq(bundled->info.id, "toy-marian");
    ck_assert_str_eq(copy->info.id, strrchr(folder, '/') + 1);
    ck_assert_str_eq(copy->info.name, folder);
    ck_assert_str_eq(bundled->info.revision, copy->info.revision);
    ck_assert_str_ne(bundled->info.revision, other->info.revision);
    sl_model_free(bundled);
    sl_model_free(copy);
    sl_model_free(other);
}
END_TEST

START_TEST(settings_are_taken_as_transformers_takes_them) {
    const char *folder = sl_scratch_copy("toy-marian");
    sl_scratch_patch(
        "generation_config.json",
        "{'_from_model_config': false, 'min_length': 5, 'length_penalty': 2, 'early_stopping': 'never', "
        "'no_repeat_ngram_size': 3, 'repetition_penalty': 1.5, 'forced_bos_token_id': 7, 'eos_token_id': "
        "[0, 0], "
        "'bad_words_ids': [[133], [0], [4, 5]], 'suppress_tokens': [9], 'temperature': 0.7, 'do_sample': "
        "false}");
    sl_scratch_patch("config.json", "{'num_beams': 6}");
    sl_model *model = load(folder, NULL);
    const sl_generation *own = &model->generation;
    ck_assert(model->info.beam_size == 4 && model->info.min_tokens == 5 && model->info.max_tokens == 63);
    ck_assert(model->info.length_penalty == 2 && own->repetition_penalty == 1.5f &&
              own->no_repeat_ngram == 3);
    ck_assert(own->start == 133 && own->end == 0 && own->forced_first == 7 && own->forced_last == 0);
    ck_assert(own->renormalise && own->early_stopping == SL_STOP_NEVER);
    ck_assert_int_eq(own->bad_word_count, 3);
    ck_assert(own->bad_words[1].count == 2 && own->bad_words[2].values[0] == 9);
    sl_model_free(model);

    sl_scratch_patch("generation_config.json", "{'min_new_tokens': 2, 'max_new_tokens': 9000}");
    model = load(folder, NULL);
    ck_assert(model->info.min_tokens == 3 && model->info.max_tokens == 256);
    sl_model_free(model);
}
END_TEST

START_TEST(config_json_rules_when_the_settings_file_is_absent_or_derived_from_it) {
    const char *folder = sl_scratch_copy("toy-marian");
    sl_scratch_patch("config.json", "{'num_beams': 6, 'max_length': 20}");
    if (_i)
        sl_scratch_remove("generation_config.json");
    sl_model *model = load(folder, NULL);
    ck_assert(model->info.beam_size == 6 && model->info.max_tokens == 0 && !model->generation.bad_word_count);
    sl_model_free(model);
}
END_TEST

START_TEST(json_may_have_a_byte_order_mark_and_python_s_large_integers) {
    const char *folder = sl_scratch_copy("toy-marian");
    const char *text =
        "\xef\xbb\xbf{\"source_lang\": \"eng\",\r\n\"model_max_length\": 1000000000000000019884624838656}";
    sl_scratch_write("tokenizer_config.json", text, strlen(text));
    sl_model *model = load(folder, NULL);
    ck_assert_str_eq(model->info.directions[0].source, "en");
    ck_assert_pstr_eq(frame_for(model, "en", "de", NULL).target_lang, NULL);
    sl_model_free(model);
}
END_TEST

static const struct {
    const char *fixture, *file, *fields, *cause;
} faults[] = {
    {"toy-t5", "config.json", "{'model_type': 'gpt2'}",
     "\"gpt2\"; the supported architectures are marian, m2m_100, mbart"},
    {"toy-t5", "config.json", "{'architectures': ['T5EncoderModel']}", "T5EncoderModel is not"},
    {"toy-t5", "config.json", "{'architectures': ['T5ForSequenceClassification']}",
     "is not an encoder-decoder"},
    {"toy-t5", "config.json", "{'quantization_config': {}}", "unquantised"},
    {"toy-t5", "config.json", "{'d_model': null}", "config.json: \"d_model\" is missing"},
    {"toy-t5", "config.json", "{'d_model': '48'}", "\"d_model\" is \"48\"; it must be a whole number"},
    {"toy-t5", "config.json", "{'d_ff': 7}", "DenseReluDense.wi"},
    {"toy-t5", "config.json", "{'num_layers': 3}", "encoder.block.2"},
    {"toy-t5", "config.json", "{'num_layers': 1}", "gives 1 layers"},
    {"toy-t5", "config.json", "{'dense_act_fn': 'mish'}", "\"mish\"; the supported activations"},
    {"toy-t5", "config.json", "{'tie_word_embeddings': false}", "lm_head.weight"},
    {"toy-t5", "tokenizer_config.json", "{'tokenizer_class': 'ByT5Tokenizer'}",
     "the supported ones are T5Tokenizer"},
    {"toy-t5", "tokenizer_config.json", "{'tokenizer_class': 'NllbTokenizer'}", "not a tokenizer of the t5"},
    {"toy-marian", "config.json", "{'encoder_attention_heads': 5}", "must divide d_model"},
    {"toy-marian", "vocab.json", "{'▁zebra': 134}", "token id 134, past the embedding's 134 rows"},
    {"toy-marian", "generation_config.json", "{'decoder_start_token_id': 134}",
     "below the embedding's 134 rows"},
    {"toy-marian", "generation_config.json", "{'bad_words_ids': [[1, 134]]}", "bad_words_ids"},
    {"toy-marian", "generation_config.json", "{'bad_words_ids': [1]}", "bad_words_ids"},
    {"toy-marian", "generation_config.json", "{'eos_token_id': [0, 1]}", "must be one token id"},
    {"toy-marian", "generation_config.json", "{'repetition_penalty': 0}", "above 0"},
    {"toy-marian", "generation_config.json", "{'do_sample': true, 'typical_p': 0.5}",
     "\"typical_p\" is 0.5; Searchlight does not honour"},
    {"toy-marian", "generation_config.json", "{'do_sample': true, 'temperature': 0}", "it must be above 0"},
    {"toy-marian", "generation_config.json", "{'num_beam_groups': 2}", "num_beam_groups"},
    {"toy-marian", "generation_config.json", "{'begin_suppress_tokens': [3]}", "begin_suppress_tokens"},
    {"toy-marian", "config.json", "{'encoder_no_repeat_ngram_size': 3}", "encoder_no_repeat_ngram_size"},
};

START_TEST(an_unsupported_or_inconsistent_folder_is_refused_with_the_cause) {
    const char *folder = sl_scratch_copy(faults[_i].fixture);
    sl_scratch_patch(faults[_i].file, faults[_i].fields);
    assert_refused(folder, NULL, SL_BAD_MODEL, faults[_i].cause);
}
END_TEST

static const char *const needed[] = {"config.json", "model.safetensors", "source.spm", "target.spm",
                                     "vocab.json"};

START_TEST(a_missing_or_cut_file_is_named) {
    const char *folder = sl_scratch_copy("toy-marian");
    sl_buffer file = sl_test_read(sl_path_of("%s/%s", folder, needed[_i]).text);
    sl_scratch_write(needed[_i], file.bytes, file.length / 2);
    sl_buffer_free(&file);
    assert_refused(folder, NULL, SL_BAD_MODEL, needed[_i]);
    sl_scratch_remove(needed[_i]);
    assert_refused(folder, NULL, SL_BAD_MODEL, needed[_i]);
}
END_TEST

START_TEST(a_name_that_is_no_model_is_refused_without_the_hub) {
    assert_refused("./no/such/folder", NULL, SL_NOT_FOUND, "no such folder");
    assert_refused("a/b/c", NULL, SL_NOT_FOUND, "a hub name looks like");
    assert_refused("a/b@../../c", NULL, SL_NOT_FOUND, "a hub name looks like");
    assert_refused("", NULL, SL_INVALID, "must be a folder");
    assert_refused(SL_FIXTURES "/toy-t5/config.json", NULL, SL_BAD_MODEL, "name the folder");
}
END_TEST

static bool stop(void *user, const char *file, int64_t done, int64_t total) {
    (void)file, (void)done, (void)total;
    return --*(int *)user > 0;
}

START_TEST(a_load_stops_for_want_of_memory_or_when_told) {
    const char *toy = SL_FIXTURES "/toy-marian";
    sl_model *model = load(toy, NULL);
    int64_t bytes = (int64_t)model->info.weight_bytes;
    sl_model_free(model);
    assert_refused(toy, &(sl_load_options){.memory_available = 100000}, SL_TOO_LARGE,
                   "only 0.1 MB is at hand");
    sl_model_free(load(toy, &(sl_load_options){.memory_available = bytes}));
    for (int calls = 1; calls < 450; calls += 100)
        assert_refused(toy, &(sl_load_options){.progress = stop, .user = &(int){calls}}, SL_CANCELLED,
                       "cancelled");
}
END_TEST

START_TEST(t5_takes_its_prefix_from_the_direction_or_the_prompt) {
    sl_model *model = load(SL_FIXTURES "/toy-t5", NULL);
    sl_frame frame = frame_for(model, NULL, "DEU", NULL);
    ck_assert_str_eq(frame.prompt.bytes, "translate English to German: ");
    ck_assert(!strcmp(frame.source_lang, "en") && !strcmp(frame.target_lang, "de"));
    ck_assert(frame.before_count == 0 && frame.after_count == 1 && frame.after[0] == 1 && frame.start == 0);
    ck_assert_str_eq(frame_for(model, NULL, NULL, "say: ").prompt.bytes, "say: ");
    ck_assert_uint_eq(frame_for(model, "en-GB", "fr", "").prompt.length, 0);
    assert_no_frame(model, "en", NULL, "target_lang is needed");
    assert_no_frame(model, NULL, NULL, "en to fr");
    assert_no_frame(model, NULL, "es", "target_lang \"es\" is not offered");
    assert_no_frame(model, "de", "fr", "source_lang \"de\" is not offered");
    sl_model_free(model);
}
END_TEST

START_TEST(a_model_without_directions_takes_no_language) {
    const char *folder = sl_scratch_copy("toy-t5");
    sl_scratch_patch("config.json", "{'task_specific_params': null}");
    sl_model *model = load(folder, NULL);
    ck_assert(!model->info.translates && model->info.direction_count == 0);
    ck_assert_uint_eq(frame_for(model, NULL, NULL, NULL).prompt.length, 0);
    assert_no_frame(model, NULL, "fr", "no translation directions");
    sl_model_free(model);
}
END_TEST

START_TEST(marian_takes_a_target_token_and_any_source_of_a_group) {
    const char *folder = sl_scratch_copy("toy-marian");
    sl_scratch_patch("tokenizer_config.json", "{'source_lang': 'de+nl', 'target_lang': 'ROMANCE'}");
    const char *vocabulary = "{\"</s>\": 0, \"<unk>\": 1, \">>fra<<\": 2, \">>spa<<\": 3, \"<pad>\": 133}";
    sl_scratch_write("vocab.json", vocabulary, strlen(vocabulary));
    sl_model *model = load(folder, NULL);
    ck_assert(model->info.language_count == 2 && !strcmp(model->info.languages[1], "es"));
    sl_frame frame = frame_for(model, "nl", "es", NULL);
    ck_assert(frame.before_count == 1 && frame.before[0] == 3 && !strcmp(frame.target_lang, "es"));
    frame = frame_for(model, NULL, NULL, ">>fra<< ");
    ck_assert(frame.before[0] == 2 && frame.prompt.length == 0);
    assert_no_frame(model, NULL, NULL, "one of fr, es");
    assert_no_frame(model, NULL, "it", "choose from fr, es");
    sl_model_free(model);

    sl_scratch_patch("tokenizer_config.json", "{'target_lang': 'fr'}");
    model = load(folder, NULL);
    ck_assert_int_eq(frame_for(model, NULL, NULL, NULL).before[0], 2);
    sl_model_free(model);
    sl_scratch_patch("tokenizer_config.json", "{'target_lang': 'eng'}");
    model = load(folder, NULL);
    ck_assert_int_eq(frame_for(model, NULL, "en", NULL).before_count, 0);
    sl_model_free(model);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, a_bundled_name_and_a_copy_are_the_same_revision);
    tcase_add_test(tests, settings_are_taken_as_transformers_takes_them);
    tcase_add_loop_test(tests, config_json_rules_when_the_settings_file_is_absent_or_derived_from_it, 0, 2);
    tcase_add_test(tests, json_may_have_a_byte_order_mark_and_python_s_large_integers);
    tcase_add_loop_test(tests, an_unsupported_or_inconsistent_folder_is_refused_with_the_cause, 0,
                        SL_COUNT(faults));
    tcase_add_loop_test(tests, a_missing_or_cut_file_is_named, 0, SL_COUNT(needed));
    tcase_add_test(tests, a_name_that_is_no_model_is_refused_without_the_hub);
    tcase_add_test(tests, a_load_stops_for_want_of_memory_or_when_told);
    tcase_add_test(tests, t5_takes_its_prefix_from_the_direction_or_the_prompt);
    tcase_add_test(tests, a_model_without_directions_takes_no_language);
    tcase_add_test(tests, marian_takes_a_target_token_and_any_source_of_a_group);
}
