#include "neural/checkpoint/files.h"

#include "base/json_load.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_JSON_BYTES = 16 << 20,
};

sl_path sl_path_of(const char *format, ...) {
    sl_path path;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof path.text)
        path.text[0] = '\0';
    return path;
}

bool sl_folder_has(const char *folder, const char *name) {
    return access(sl_path_of("%s/%s", folder, name).text, F_OK) == 0;
}

static sl_status measure(sl_model_file *file, sl_error *error) {
    static const char pointer[] = "version https://git-lfs";
    char start[sizeof pointer] = "";
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return sl_fail(error, SL_BAD_MODEL, "%s is not a plain file", file->name);
    file->size = facts.st_size;
    if (pread(file->descriptor, start, sizeof start - 1, 0) > 0 && !strcmp(start, pointer))
        return sl_fail(error, SL_BAD_MODEL, "%s is only a Git LFS pointer; run `git lfs pull` in its folder",
                       file->name);
    return SL_OK;
}

sl_status sl_model_file_open(const char *folder, const char *name, sl_model_file *file, sl_error *error) {
    /* Without O_NONBLOCK, opening a pipe would wait for ever. */
    int descriptor = open(sl_path_of("%s/%s", folder, name).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *file = (sl_model_file){.name = name, .descriptor = descriptor};
    if (descriptor < 0)
        return errno == ENOENT ? sl_fail(error, SL_BAD_MODEL, "%s is missing", name)
                               : sl_fail(error, SL_IO, "cannot open %s: %s", name, strerror(errno));
    sl_status status = measure(file, error);
    if (status != SL_OK) {
        close(descriptor);
        file->descriptor = -1;
    }
    return status;
}

sl_status sl_model_file_read(const sl_model_file *file, int64_t offset, size_t length, void *out,
                             sl_error *error) {
    for (size_t done = 0; done < length;) {
        ssize_t got = pread(file->descriptor, (char *)out + done, length - done, offset + (int64_t)done);
        if (got == 0)
            return sl_fail(error, SL_BAD_MODEL, "%s is cut short", file->name);
        if (got < 0 && errno != EINTR)
            return sl_fail(error, SL_IO, "cannot read %s: %s", file->name, strerror(errno));
        done += got > 0 ? (size_t)got : 0;
    }
    return SL_OK;
}

bool sl_write_all(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static sl_status parse_object(const char *name, const char *bytes, size_t length, json_t **root,
                              sl_error *error) {
    size_t mark = length >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
    json_error_t fault;
    json_t *value;
    SL_TRY(sl_json_load((sl_text){bytes + mark, length - mark}, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL,
                        &value, &fault, error));
    if (!value)
        return sl_fail(error, SL_BAD_MODEL, "%s is not valid JSON in UTF-8: %s at line %d", name, fault.text,
                       fault.line);
    if (!json_is_object(value)) {
        json_decref(value);
        return sl_fail(error, SL_BAD_MODEL, "%s is not a JSON object", name);
    }
    *root = value;
    return SL_OK;
}

sl_status sl_model_file_object(const sl_model_file *file, json_t **root, sl_error *error) {
    if (file->size > MAX_JSON_BYTES)
        return sl_fail(error, SL_BAD_MODEL, "%s is larger than %d MiB", file->name, MAX_JSON_BYTES >> 20);
    char *bytes = malloc((size_t)file->size + 1);
    if (!bytes)
        return sl_no_memory(error);
    sl_status status = sl_model_file_read(file, 0, (size_t)file->size, bytes, error);
    if (status == SL_OK)
        status = parse_object(file->name, bytes, (size_t)file->size, root, error);
    free(bytes);
    return status;
}

sl_status sl_model_file_json(const char *folder, const char *name, json_t **root, sl_error *error) {
    sl_model_file file;
    *root = NULL;
    SL_TRY(sl_model_file_open(folder, name, &file, error));
    sl_status status = sl_model_file_object(&file, root, error);
    close(file.descriptor);
    return status;
}
