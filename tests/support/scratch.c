#include "support/scratch.h"

#include "neural/checkpoint/files.h"

#include <check.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sl_path folder;

static void for_each_file(const char *path, void (*visit)(const char *path, const char *name)) {
    DIR *files = opendir(path);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (entry->d_name[0] != '.')
            visit(sl_path_of("%s/%s", path, entry->d_name).text, entry->d_name);
    if (files)
        closedir(files);
}

static void remove_file(const char *path, const char *name) {
    (void)name;
    unlink(path);
}

static void remove_folder(void) {
    for_each_file(folder.text, remove_file);
    rmdir(folder.text);
}

const char *sl_scratch_create(void) {
    if (*folder.text)
        remove_folder();
    else
        ck_assert_int_eq(atexit(remove_folder), 0);
    folder = sl_path_of("/tmp/searchlight-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder.text));
    return folder.text;
}

static void copy_file(const char *path, const char *name) {
    sl_buffer contents = sl_test_read(path);
    sl_scratch_write(name, contents.bytes, contents.length);
    sl_buffer_free(&contents);
}

const char *sl_scratch_copy(const char *fixture) {
    sl_scratch_create();
    for_each_file(sl_path_of(SL_FIXTURES "/%s", fixture).text, copy_file);
    return folder.text;
}

void sl_scratch_write(const char *name, const void *bytes, size_t length) {
    FILE *file = fopen(sl_path_of("%s/%s", folder.text, name).text, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
}

void sl_scratch_remove(const char *name) {
    ck_assert_int_eq(unlink(sl_path_of("%s/%s", folder.text, name).text), 0);
}

void sl_scratch_patch(const char *name, const char *fields) {
    sl_path path = sl_path_of("%s/%s", folder.text, name), text = sl_path_of("%s", fields);
    for (char *quote; (quote = strchr(text.text, '\''));)
        *quote = '"';
    json_t *root = sl_folder_has(folder.text, name) ? json_load_file(path.text, JSON_DECODE_INT_AS_REAL, NULL)
                                                    : json_object();
    ck_assert_int_eq(json_object_update_new(root, json_loads(text.text, 0, NULL)), 0);
    ck_assert_int_eq(json_dump_file(root, path.text, 0), 0);
    json_decref(root);
}

sl_buffer sl_test_read(const char *path) {
    sl_buffer contents = {0};
    char chunk[4096];
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot read %s", path);
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file));)
        sl_buffer_append(&contents, chunk, length);
    fclose(file);
    return contents;
}
