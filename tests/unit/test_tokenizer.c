/* Spans, decoding and bad files. tests/parity holds the ids to those of transformers. */
#include "base/buffer.h"
#include "base/numbers.h"
#include "support/suite.h"
#include "text/tokenizer.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define VOCABULARY                                                                                           \
    "{\"<s>\":0,\"<pad>\":1,\"</s>\":2,\"<unk>\":3,\"a\":4,\"b\":5,\"Ġ\":6,\"ab\":7,\"Ġab\":8,\"aa\":9,"   \
    "\"Ã\":10,\"©\":11,\"'\":12,\"s\":13,\"'s\":14,\".\":15}"
#define MERGES "#version: 0.2\na b\nĠ ab\na a\n' s\n"

static char folder[64];
static sl_arena arena;
static sl_error error;
static sl_tokenizer *tokenizer;

static void set_up(void) {
    snprintf(folder, sizeof folder, "/tmp/searchlight-tokenizer-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

static void tear_down(void) {
    sl_tokenizer_free(tokenizer);
    tokenizer = NULL;
    sl_arena_free(&arena);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void write_bytes(const char *name, const char *bytes, size_t length) {
    FILE *file = fopen(sl_arena_printf(&arena, "%s/%s", folder, name), "wb");
    ck_assert_ptr_nonnull(file);
    fwrite(bytes, 1, length, file);
    fclose(file);
}

static void write_file(const char *name, const char *text) {
    write_bytes(name, text, strlen(text));
}

static sl_buffer toy_model(void) {
    sl_buffer model = {0};
    FILE *file = fopen(SL_FIXTURES "/toy-t5/spiece.model", "rb");
    ck_assert_ptr_nonnull(file);
    sl_buffer_commit(&model, fread(sl_buffer_reserve(&model, 1 << 20), 1, 1 << 20, file));
    fclose(file);
    return model;
}

static void load(const char *from, sl_tokenizer_kind kind, sl_side_name side) {
    ck_assert_msg(sl_tokenizer_load(from, kind, side, &tokenizer, &error) == SL_OK, "%s", error.detail);
}

static void load_bpe(void) {
    write_file("vocab.json", VOCABULARY);
    write_file("merges.txt", MERGES);
    load(folder, SL_TOKENIZER_BYTE_BPE, SL_SOURCE);
}

static void assert_refused(sl_tokenizer_kind kind, const char *cause) {
    ck_assert_int_eq(sl_tokenizer_load(folder, kind, SL_SOURCE, &tokenizer, &error), SL_BAD_MODEL);
    ck_assert_ptr_null(tokenizer);
    ck_assert_msg(strstr(error.detail, cause), "\"%s\" lacks \"%s\"", error.detail, cause);
}

static sl_tokens encode(const char *text) {
    sl_tokens tokens;
    ck_assert_int_eq(sl_tokenizer_encode(tokenizer, (sl_text){text, strlen(text)}, &arena, &tokens, &error),
                     SL_OK);
    return tokens;
}

/* "piece[what it covers]" for each token. */
static const char *show(const char *text, sl_tokens tokens) {
    const char *shown = "";
    for (int i = 0; i < tokens.count; i++) {
        sl_span span = tokens.spans[i];
        const char *piece = sl_tokenizer_piece(tokenizer, tokens.ids[i]);
        shown = span.start < 0 ? sl_arena_printf(&arena, "%s%s;", shown, piece)
                               : sl_arena_printf(&arena, "%s%s[%.*s]", shown, piece, span.end - span.start,
                                                 text + span.start);
    }
    return shown;
}

static const char *encoded(const char *text) {
    return show(text, encode(text));
}

/* The text of pieces that spaces separate, then "=" and their spans. */
static const char *decoded(const char *pieces) {
    int32_t ids[16];
    sl_span spans[16];
    int count = 0;
    for (char *rest = sl_arena_printf(&arena, "%s", pieces), *piece; (piece = strsep(&rest, " "));)
        ids[count++] = sl_tokenizer_id(tokenizer, piece);
    sl_text text;
    ck_assert_int_eq(sl_tokenizer_decode(tokenizer, ids, count, &arena, &text, spans, &error), SL_OK);
    return sl_arena_printf(&arena, "%s=%s", text.bytes, show(text.bytes, (sl_tokens){count, ids, spans}));
}

static char *repeated(const char *before, const char *unit, size_t count, const char *after) {
    char *text = SL_NEW(&arena, char, strlen(before) + count * strlen(unit) + strlen(after) + 1);
    char *end = stpcpy(text, before);
    while (count--)
        end = stpcpy(end, unit);
    stpcpy(end, after);
    return text;
}

START_TEST(spans_leave_out_spaces_and_share_an_expanded_character) {
    load(SL_FIXTURES "/toy-t5", SL_TOKENIZER_T5, SL_SOURCE);
    const char *shown = encoded("  car \n car");
    ck_assert_str_eq(shown, "▁car[car]▁car[car]");
    shown = encoded("car½☃☃");
    ck_assert_str_eq(shown, "▁car[car]1[½]<unk>[½]2[½]<unk>[☃☃]");
    ck_assert_int_eq(encode("").count, 0);
    ck_assert_int_eq(encode(" \t").count, 0);
}
END_TEST

START_TEST(a_typed_special_token_stays_text) {
    load(SL_FIXTURES "/toy-t5", SL_TOKENIZER_T5, SL_SOURCE);
    sl_tokens tokens = encode("</s><pad><extra_id_0>");
    ck_assert_int_gt(tokens.count, 3);
    for (int i = 0; i < tokens.count; i++)
        ck_assert(tokens.ids[i] >= 2 && tokens.ids[i] < sl_tokenizer_text_size(tokenizer));
    ck_assert_int_eq(sl_tokenizer_id(tokenizer, "<extra_id_0>"), sl_tokenizer_size(tokenizer) - 1);
    ck_assert_int_eq(sl_tokenizer_text_size(tokenizer), sl_tokenizer_size(tokenizer) - 4);
    ck_assert_str_eq(sl_tokenizer_piece(tokenizer, sl_tokenizer_size(tokenizer)), "<unused>");
}
END_TEST

START_TEST(decoding_closes_up_spaces_and_keeps_spans_true) {
    load(SL_FIXTURES "/toy-t5", SL_TOKENIZER_T5, SL_TARGET);
    const char *shown = decoded("<pad> ▁car ▁ ! ▁ <unk> ▁car ▁ </s>");
    ck_assert_str_eq(shown, "car! <unk> car=<pad>;▁car[car]▁[]![!]▁[]<unk>[<unk>]▁car[car]▁[]</s>;");
}
END_TEST

START_TEST(marian_cuts_each_side_with_its_own_model) {
    load(SL_FIXTURES "/toy-marian", SL_TOKENIZER_MARIAN, SL_SOURCE);
    ck_assert_int_gt(encode("voiture").count, 1);
    sl_tokenizer_free(tokenizer);
    load(SL_FIXTURES "/toy-marian", SL_TOKENIZER_MARIAN, SL_TARGET);
    ck_assert_int_eq(encode("voiture").count, 1);
}
END_TEST

START_TEST(a_huge_unknown_word_is_one_token) {
    load(SL_FIXTURES "/toy-t5", SL_TOKENIZER_T5, SL_SOURCE);
    sl_tokens tokens = encode(repeated("car", "東", 300000, " car"));
    ck_assert_int_eq(tokens.count, 3);
    ck_assert_int_eq(tokens.ids[1], sl_tokenizer_unknown(tokenizer));
    ck_assert(tokens.spans[1].start == 3 && tokens.spans[1].end == 900003);
    ck_assert(tokens.spans[2].start == 900004 && tokens.spans[2].end == 900007);
}
END_TEST

START_TEST(a_text_that_expands_past_the_limit_is_refused) {
    load(SL_FIXTURES "/toy-t5", SL_TOKENIZER_T5, SL_SOURCE);
    const char *text = repeated("", "\ufdfa", 600000, ""); /* each becomes four words */
    sl_tokens tokens;
    ck_assert_int_eq(sl_tokenizer_encode(tokenizer, (sl_text){text, strlen(text)}, &arena, &tokens, &error),
                     SL_TOO_LARGE);
    ck_assert_ptr_nonnull(strstr(error.detail, "262144 tokens"));
}
END_TEST

START_TEST(bpe_merges_by_rank_within_words) {
    load_bpe();
    const char *shown = encoded("aab  ab's é?");
    ck_assert_str_eq(shown, "a[a]ab[ab]Ġ[]Ġab[ab]'s['s]Ġ[]Ã[é]©[é]<unk>[?]");
    ck_assert_int_eq(encode(repeated("", "a", 200001, "")).count, 100001);
}
END_TEST

START_TEST(bpe_decodes_to_valid_text) {
    load_bpe();
    const char *shown = decoded("<s> Ã © Ġab Ã . </s>");
    ck_assert_str_eq(shown, "é ab\ufffd.=<s>;Ã[é]©[é]Ġab[ab]Ã[\ufffd].[.]</s>;");
}
END_TEST

START_TEST(files_saved_on_windows_are_the_same) {
    write_file("vocab.json", "\ufeff" VOCABULARY "\r\n");
    write_file("merges.txt", "\ufeff#version: 0.2\r\na b \r\n\r\nĠ ab");
    load(folder, SL_TOKENIZER_BYTE_BPE, SL_SOURCE);
    const char *shown = encoded("ab ab");
    ck_assert_str_eq(shown, "ab[ab]Ġab[ab]");
}
END_TEST

START_TEST(the_longest_added_word_is_cut_out_first) {
    write_file("added_tokens.json", "{\"ba\":16,\"baba\":17}");
    load_bpe();
    const char *shown = encoded("ababab");
    ck_assert_str_eq(shown, "a[a]baba[baba]b[b]");
}
END_TEST

START_TEST(languages_follow_the_vocabulary) {
    static const struct {
        sl_tokenizer_kind kind;
        int count;
        const char *last;
    } cases[] = {{SL_TOKENIZER_NLLB, 202, "zul_Latn"},
                 {SL_TOKENIZER_MBART, 25, "zh_CN"},
                 {SL_TOKENIZER_MBART50, 52, "sl_SI"}};
    sl_buffer model = toy_model();
    write_bytes("sentencepiece.bpe.model", model.bytes, model.length);
    sl_buffer_free(&model);
    load(folder, cases[_i].kind, SL_SOURCE);
    sl_ints languages = sl_tokenizer_languages(tokenizer);
    ck_assert_int_eq(languages.count, cases[_i].count);
    ck_assert_int_eq(languages.values[0], sl_tokenizer_text_size(tokenizer));
    ck_assert_str_eq(sl_tokenizer_piece(tokenizer, languages.values[languages.count - 1]), cases[_i].last);
    ck_assert_int_eq(sl_tokenizer_id(tokenizer, "<mask>"), languages.values[0] + languages.count);
}
END_TEST

START_TEST(a_lone_tokenizer_json_stands_in_for_sentencepiece) {
    write_file("tokenizer.json",
               "{\"pre_tokenizer\":{\"type\":\"Metaspace\"},\"model\":{\"type\":\"Unigram\",\"vocab\":"
               "[[\"<pad>\",0],[\"</s>\",0],[\"<unk>\",0],[\"▁a\",-1],[\"b\",-1],[\"▁ab\",-3]]}}");
    load(folder, SL_TOKENIZER_T5, SL_SOURCE);
    const char *shown = encoded("ab</s>");
    ck_assert_str_eq(shown, "▁a[a]b[b]<unk>[</s>]");
}
END_TEST

static const struct {
    const char *file, *contents, *cause;
} bad_files[] = {
    {"vocab.json", "", "vocab.json: is empty"},
    {"vocab.json", "{\"a\":", "vocab.json: is not valid JSON"},
    {"vocab.json", "[]", "must hold a JSON object"},
    {"vocab.json", "{}", "holds no vocabulary"},
    {"vocab.json", "{\"a\":-1}", "the id of \"a\""},
    {"vocab.json", "{\"a\":1e30}", "the id of \"a\""},
    {"vocab.json", "{\"a\":0.5}", "the id of \"a\""},
    {"vocab.json", "{\"a\":\"1\"}", "the id of \"a\""},
    {"merges.txt", "a b\nab\n", "merge 2 must be two tokens"},
    {"merges.txt", "b a\n", "merge 1 (\"ba\") names a token that the vocabulary lacks"},
    {"added_tokens.json", "{\"\":16}", "needs a content"},
    {"tokenizer_config.json", "{\"unk_token\":\"[UNK]\"}", "has no \"[UNK]\" token"},
    {"tokenizer_config.json", "{\"do_lower_case\":true}", "do_lower_case is unsupported"},
    {"tokenizer_config.json", "{\"tokenizer_class\":\"ByT5Tokenizer\"}",
     "\"ByT5Tokenizer\" is unsupported; the supported ones are T5Tokenizer, MT5Tokenizer, MarianTokenizer"},
    {"tokenizer.json", "{\"model\":{\"type\":\"WordPiece\"}}", "\"WordPiece\" is unsupported"},
    {"tokenizer.json", "{\"normalizer\":{\"type\":\"Lowercase\"}}", "\"Lowercase\" is unsupported"},
};

START_TEST(a_bad_file_is_refused_with_its_cause) {
    write_file("vocab.json", VOCABULARY);
    write_file("merges.txt", MERGES);
    write_file(bad_files[_i].file, bad_files[_i].contents);
    assert_refused(SL_TOKENIZER_BYTE_BPE, bad_files[_i].cause);
}
END_TEST

START_TEST(a_missing_cut_or_damaged_model_is_refused) {
    assert_refused(SL_TOKENIZER_T5, "spiece.model: No such file");
    sl_buffer model = toy_model();
    write_bytes("spiece.model", model.bytes, model.length / 2);
    assert_refused(SL_TOKENIZER_T5, "spiece.model: is cut");
    write_bytes("spiece.model", model.bytes,
                (size_t)((char *)memmem(model.bytes, model.length, "nmt_nfkc", 8) - model.bytes) - 6);
    assert_refused(SL_TOKENIZER_T5,
                   "spiece.model: is cut"); /* between two fields, just before the normaliser */
    memset(model.bytes + model.length / 16, 'a', model.length / 2); /* inside the normaliser's trie */
    write_bytes("spiece.model", model.bytes, model.length);
    assert_refused(SL_TOKENIZER_T5, "damaged");
    sl_buffer_free(&model);
    ck_assert_int_eq(mkfifo(sl_arena_printf(&arena, "%s/source.spm", folder), 0600), 0);
    assert_refused(SL_TOKENIZER_MARIAN, "source.spm: is not a regular file");
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, spans_leave_out_spaces_and_share_an_expanded_character);
    tcase_add_test(tests, a_typed_special_token_stays_text);
    tcase_add_test(tests, decoding_closes_up_spaces_and_keeps_spans_true);
    tcase_add_test(tests, marian_cuts_each_side_with_its_own_model);
    tcase_add_test(tests, a_huge_unknown_word_is_one_token);
    tcase_add_test(tests, a_text_that_expands_past_the_limit_is_refused);
    tcase_add_test(tests, bpe_merges_by_rank_within_words);
    tcase_add_test(tests, bpe_decodes_to_valid_text);
    tcase_add_test(tests, files_saved_on_windows_are_the_same);
    tcase_add_test(tests, the_longest_added_word_is_cut_out_first);
    tcase_add_loop_test(tests, languages_follow_the_vocabulary, 0, 3);
    tcase_add_test(tests, a_lone_tokenizer_json_stands_in_for_sentencepiece);
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, SL_COUNT(bad_files));
    tcase_add_test(tests, a_missing_cut_or_damaged_model_is_refused);
}
