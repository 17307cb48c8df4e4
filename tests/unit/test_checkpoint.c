/* The weight file forms. The sound files were written by PyTorch and safetensors (tests/fuzz/make_seeds.py).
 */
#include "base/numbers.h"
#include "neural/checkpoint/files.h"
#include "neural/checkpoint/survey.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *const forms[] = {"safetensors/all.safetensors", "pickle/zip.bin", "pickle/protocol4.bin",
                                    "pickle/legacy.bin"};

static sl_buffer read_form(int form) {
    return sl_test_read(sl_path_of(SL_FIXTURES "/../fuzz/seeds/%s", forms[form]).text);
}

/* Consumes `file`. */
static const char *folder_with(sl_buffer file) {
    const char *folder = sl_scratch_create();
    sl_scratch_write("pytorch_model.bin", file.bytes, file.length);
    sl_buffer_free(&file);
    return folder;
}

static sl_weights *open_sound(const char *folder) {
    sl_weights *weights;
    sl_error error;
    ck_assert_msg(sl_weights_open(folder, &weights, &error) == SL_OK, "%s", error.detail);
    return weights;
}

static void assert_refused(const char *folder, const char *cause) {
    sl_weights *weights;
    sl_error error;
    ck_assert_int_eq(sl_weights_open(folder, &weights, &error), SL_BAD_MODEL);
    ck_assert_msg(strstr(error.detail, cause), "\"%s\" lacks \"%s\"", error.detail, cause);
}

static sl_survey survey_of(const char *folder) {
    sl_weights *weights = open_sound(folder);
    sl_survey survey;
    sl_error error;
    ck_assert_int_eq(sl_weights_survey(weights, SL_FLOAT32, &survey, &error), SL_OK);
    sl_weights_close(weights);
    return survey;
}

START_TEST(every_part_of_every_layout_is_read_in_row_major_order) {
    static const struct {
        const char *name;
        int count;
    } tensors[] = {{"plain", 24},      {"tied", 24},   {"half", 20},        {"brain", 21},
                   {"transposed", 35}, {"window", 20}, {"every_other", 20}, {"parameter", 8}};
    sl_weights *weights = open_sound(folder_with(read_form(_i)));
    sl_error error;
    float values[35];
    for (int t = 0; t < SL_COUNT(tensors); t++) {
        const sl_stored_tensor *tensor = sl_weights_find(weights, tensors[t].name);
        ck_assert_int_eq(tensor->count, tensors[t].count);
        for (int first = (int)tensor->count; first >= 0; first--) {
            ck_assert_int_eq(sl_weights_read(weights, tensor, first, tensor->count - first, values, &error),
                             SL_OK);
            for (int i = first; i < tensor->count; i++)
                ck_assert_float_eq(values[i - first], (float)i / 2 - 3);
        }
    }
    ck_assert_ptr_null(sl_weights_find(weights, "absent"));
    ck_assert_int_eq(sl_weights_read(weights, sl_weights_find(weights, "integers"), 0, 1, values, &error),
                     SL_BAD_MODEL);
    ck_assert_ptr_nonnull(strstr(error.detail, "integers is I64"));
    sl_weights_close(weights);
}
END_TEST

/* Stored alignment profiles are keyed to it, so this value must never change. */
START_TEST(the_fingerprint_is_the_same_in_every_form) {
    ck_assert_str_eq(survey_of(folder_with(read_form(_i))).fingerprint,
                     "18cb57e2cb6932ac37ec61328ccf9200d2d8030a57f46d1699b2021e2e16e5be");
}
END_TEST

START_TEST(a_file_cut_anywhere_is_refused) {
    sl_buffer file = read_form(_i);
    const char *folder = sl_scratch_create();
    for (size_t length = file.length - 1; length < file.length; length -= 13) {
        sl_scratch_write("pytorch_model.bin", file.bytes, length);
        assert_refused(folder, "pytorch_model.bin");
    }
    sl_buffer_free(&file);
}
END_TEST

/* `header` is written with single quotes. Every byte of the data is `fill`. */
static sl_buffer safetensors(const char *header, int data_bytes, char fill) {
    sl_buffer file = {0};
    sl_buffer_append(&file, &(uint64_t){strlen(header)}, 8);
    for (; *header; header++)
        sl_buffer_append(&file, *header == '\'' ? "\"" : header, 1);
    for (int i = 0; i < data_bytes; i++)
        sl_buffer_append(&file, &fill, 1);
    return file;
}

#define TENSOR(name, type, shape, offsets)                                                                   \
    "'" name "':{'dtype':'" type "','shape':" shape ",'data_offsets':" offsets "}"

static const struct {
    const char *header, *cause;
} bad_headers[] = {
    {"{" TENSOR("w", "F32", "[3]", "[0,8]") "}", "shape of tensor w disagrees"},
    {"{" TENSOR("w", "F32", "[1]", "[0,8]") "}", "shape of tensor w disagrees"},
    {"{" TENSOR("w", "F32", "[-1,-2]", "[0,8]") "}", "shape of tensor w disagrees"},
    {"{" TENSOR("w", "F32", "[4611686018427387904,4]", "[0,0]") "}", "shape of tensor w disagrees"},
    {"{" TENSOR("w", "F32", "[1,1,1,1,2]", "[0,8]") "}", "more than 4 dimensions"},
    {"{" TENSOR("w", "F32", "[3]", "[0,12]") "}", "cut short: tensor w"},
    {"{" TENSOR("w", "F32", "[2]", "[8,0]") "}", "malformed"},
    {"{" TENSOR("w", "F32", "[1]", "[4,8]") "}", "gap"},
    {"{" TENSOR("w", "F32", "[1]", "[0,4]") "}", "after its last tensor"},
    {"{" TENSOR("v", "F32", "[2]", "[0,8]") "," TENSOR("w", "F32", "[1]", "[4,8]") "}", "overlap"},
    {"{" TENSOR("w", "F8_E4M3", "[8]", "[0,8]") "}", "F8_E4M3"},
    {"{}", "no tensor"},
    {"{'w'", "not valid JSON"},
};

START_TEST(an_inconsistent_header_is_refused) {
    assert_refused(folder_with(safetensors(bad_headers[_i].header, 8, 0)), bad_headers[_i].cause);
}
END_TEST

START_TEST(the_fingerprint_follows_values_and_not_names) {
    sl_survey first = survey_of(folder_with(safetensors("{" TENSOR("a", "F32", "[2]", "[0,8]") "}", 8, 1)));
    const char *tied =
        "{" TENSOR("shared.w", "F32", "[2]", "[0,8]") "," TENSOR("lm_head.w", "F32", "[2]", "[8,16]") "}";
    sl_survey second = survey_of(folder_with(safetensors(tied, 16, 1)));
    ck_assert_str_eq(first.fingerprint, second.fingerprint);
    ck_assert_int_eq(second.resident_bytes, 8);
    ck_assert_str_ne(first.fingerprint, survey_of(folder_with(safetensors(tied, 16, 2))).fingerprint);
}
END_TEST

START_TEST(a_value_that_is_not_a_number_is_refused) {
    sl_weights *weights =
        open_sound(folder_with(safetensors("{" TENSOR("w", "F16", "[1]", "[0,2]") "}", 2, -1)));
    sl_error error;
    float value;
    ck_assert_int_eq(sl_weights_read(weights, sl_weights_at(weights, 0), 0, 1, &value, &error), SL_BAD_MODEL);
    ck_assert_ptr_nonnull(strstr(error.detail, "tensor w holds a value that is not a number"));
    sl_weights_close(weights);
}
END_TEST

typedef struct {
    int32_t stored, first, rows, columns, down, across;
} matrix_view;

static void put_integers(sl_buffer *file, int32_t a, int32_t b, const char *after) {
    const int32_t values[] = {a, b};
    for (int i = 0; i < 2; i++) {
        sl_buffer_puts(file, "J");
        sl_buffer_append(file, &values[i], 4);
    }
    sl_buffer_puts(file, after);
}

/* A legacy file whose tensor "w" is a view of a storage that counts from 0. */
static sl_buffer legacy(matrix_view view) {
    sl_buffer file = {0};
    sl_buffer_puts(
        &file,
        "\x80\2N.N.N.}U\1wctorch._utils\n_rebuild_tensor_v2\n((U\7storagectorch\nFloatStorage\nU\1kU\3cpuJ");
    sl_buffer_append(&file, &view.stored, 4);
    sl_buffer_puts(&file, "NtQJ");
    sl_buffer_append(&file, &view.first, 4);
    put_integers(&file, view.rows, view.columns, "\x86");
    put_integers(&file, view.down, view.across, "\x86\x89NtRs.]U\1ka.");
    sl_buffer_append(&file, &(int64_t){view.stored}, 8);
    for (int i = 0; i < view.stored; i++)
        sl_buffer_append(&file, &(float){(float)i}, 4);
    return file;
}

static const matrix_view bad_views[] = {
    {6, 1, 2, 3, 3, 1},
    {6, -1, 2, 3, 3, 1},
    {6, 0, 2, 3, 4, 1},
    {6, 3, 2, 3, -3, 1},
    {6, 0, 1 << 30, 1 << 30, 0, 0},
};

START_TEST(a_view_that_leaves_its_storage_is_refused) {
    assert_refused(folder_with(legacy(bad_views[_i])), "shape of tensor w disagrees");
}
END_TEST

START_TEST(a_transposed_matrix_larger_than_one_band_is_read_whole) {
    enum {
        ROWS = 20000,
        COLUMNS = 220,
        PIECE = 100000
    };
    sl_weights *weights =
        open_sound(folder_with(legacy((matrix_view){ROWS * COLUMNS + 5, 5, ROWS, COLUMNS, 1, ROWS})));
    static float values[PIECE];
    sl_error error;
    int wrong = 0;
    for (int first = 0; first < ROWS * COLUMNS; first += PIECE) {
        ck_assert_int_eq(sl_weights_read(weights, sl_weights_at(weights, 0), first, PIECE, values, &error),
                         SL_OK);
        for (int i = first; i < first + PIECE; i++)
            wrong += (int)values[i - first] != 5 + i / COLUMNS + i % COLUMNS * ROWS;
    }
    ck_assert_int_eq(wrong, 0);
    sl_weights_close(weights);
}
END_TEST

static const struct {
    const char *bytes, *cause;
} bad_files[] = {
    {"\x80\2cos\nsystem\nU\4true\x85R.", "names os.system"},
    {"\x80\4\x8c\10builtins\x8c\4eval\x93.", "names builtins.eval"},
    {"\x80\2(U\4trueiposix\nsystem\n.", "names posix.system"},
    {"\x80\2ctorch\nload\n.", "names torch.load"},
    {"\x80\2ctorch.storage\n_load_from_bytes\n.", "names torch.storage._load_from_bytes"},
    {"\x80\2ctorch\nFloatStorage\n)R.", "malformed"},
    {"\x80\2NNNNNNh\7.", "malformed"},
    {"\x80\2N.N.N.}.].", "not a state dict"},
    {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
    {"<!DOCTYPE html><html>", "neither a safetensors nor a PyTorch file"},
};

START_TEST(another_global_or_kind_of_file_is_refused_by_name) {
    sl_buffer file = {0};
    sl_buffer_puts(&file, bad_files[_i].bytes);
    assert_refused(folder_with(file), bad_files[_i].cause);
}
END_TEST

START_TEST(shards_are_read_together_and_each_must_be_there) {
    const char *folder = sl_scratch_create(), *index = "model.safetensors.index.json";
    sl_buffer one = read_form(0), two = legacy((matrix_view){6, 0, 2, 3, 3, 1});
    assert_refused(folder, "weights are missing");
    sl_scratch_patch(index, "{'weight_map': {'plain': 'one', 'half': 'one', 'w': 'two'}}");
    sl_scratch_write("one", one.bytes, one.length);
    assert_refused(folder, "two is missing");
    sl_scratch_write("two", one.bytes, one.length);
    assert_refused(folder, "stored twice");
    sl_scratch_write("two", two.bytes, two.length);
    sl_weights *weights = open_sound(folder);
    ck_assert_int_eq(sl_weights_find(weights, "w")->count + sl_weights_find(weights, "plain")->count, 6 + 24);
    sl_weights_close(weights);
    sl_scratch_patch(index, "{'weight_map': {'w': '../two'}}");
    assert_refused(folder, "not a plain file name");
    sl_buffer_free(&one);
    sl_buffer_free(&two);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, every_part_of_every_layout_is_read_in_row_major_order, 0, SL_COUNT(forms));
    tcase_add_loop_test(tests, the_fingerprint_is_the_same_in_every_form, 0, SL_COUNT(forms));
    tcase_add_loop_test(tests, a_file_cut_anywhere_is_refused, 0, SL_COUNT(forms));
    tcase_add_loop_test(tests, an_inconsistent_header_is_refused, 0, SL_COUNT(bad_headers));
    tcase_add_test(tests, the_fingerprint_follows_values_and_not_names);
    tcase_add_test(tests, a_value_that_is_not_a_number_is_refused);
    tcase_add_loop_test(tests, a_view_that_leaves_its_storage_is_refused, 0, SL_COUNT(bad_views));
    tcase_add_test(tests, a_transposed_matrix_larger_than_one_band_is_read_whole);
    tcase_add_loop_test(tests, another_global_or_kind_of_file_is_refused_by_name, 0, SL_COUNT(bad_files));
    tcase_add_test(tests, shards_are_read_together_and_each_must_be_there);
}
