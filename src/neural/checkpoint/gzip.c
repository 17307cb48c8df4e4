#include "neural/checkpoint/gzip.h"

#include "base/numbers.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 64 << 10,
    GZIP_WINDOW = 16 + MAX_WBITS, /* zlib's way to ask for a gzip header */
};

bool sl_is_gzipped(const sl_model_file *file) {
    uint8_t magic[2];
    return pread(file->descriptor, magic, sizeof magic, 0) == sizeof magic && !memcmp(magic, "\x1f\x8b", 2);
}

int64_t sl_gzip_stated_size(const sl_model_file *file) {
    uint32_t size;
    bool stated =
        sl_is_gzipped(file) && pread(file->descriptor, &size, sizeof size, file->size - 4) == sizeof size;
    return stated ? size : file->size;
}

static sl_status inflate_all(const sl_model_file *file, int64_t stated, int descriptor, z_stream *stream,
                             uint8_t in[static CHUNK_BYTES], uint8_t out[static CHUNK_BYTES],
                             sl_error *error) {
    for (int result = Z_OK; result != Z_STREAM_END;) {
        if (!stream->avail_in) {
            int64_t at = (int64_t)stream->total_in;
            stream->next_in = in;
            stream->avail_in = (uInt)SL_MIN(CHUNK_BYTES, file->size - at);
            SL_TRY(sl_model_file_read(file, at, stream->avail_in, in, error));
        }
        stream->next_out = out;
        stream->avail_out = CHUNK_BYTES;
        result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return sl_no_memory(error);
        if (result == Z_BUF_ERROR)
            return sl_fail(error, SL_BAD_MODEL, "%s is cut short", file->name);
        if ((int64_t)stream->total_out > stated)
            return sl_fail(error, SL_BAD_MODEL,
                           "%s is damaged: it expands past its stated size of %lld bytes", file->name,
                           (long long)stated);
        if (result != Z_OK && result != Z_STREAM_END)
            return sl_fail(error, SL_BAD_MODEL, "%s is a damaged gzip file: %s", file->name,
                           stream->msg ? stream->msg : "bad data");
        if (!sl_write_all(descriptor, out, CHUNK_BYTES - stream->avail_out))
            return sl_fail(error, SL_IO, "cannot unpack %s: %s", file->name, strerror(errno));
    }
    if ((int64_t)stream->total_in < file->size)
        return sl_fail(error, SL_BAD_MODEL, "%s has bytes after the end of its gzip stream", file->name);
    return SL_OK;
}

sl_status sl_gzip_unpack(const sl_model_file *file, int64_t stated, int descriptor, sl_error *error) {
    uint8_t in[CHUNK_BYTES], out[CHUNK_BYTES];
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return sl_no_memory(error);
    sl_status status = inflate_all(file, stated, descriptor, &stream, in, out, error);
    inflateEnd(&stream);
    return status;
}

static sl_status unpack_in_place(sl_model_file *file, int64_t most, sl_error *error) {
    int64_t stated = sl_gzip_stated_size(file);
    bool gzipped = sl_is_gzipped(file);
    /* A gzip file ends with its size, so a cut one states any size at all. */
    if (stated > most)
        return sl_fail(error, SL_BAD_MODEL, "%s is %s larger than the %lld MiB allowed", file->name,
                       gzipped ? "cut short, or once unpacked is" : "a file", (long long)(most >> 20));
    if (!gzipped)
        return SL_OK;
    int unpacked = memfd_create("unpacked", MFD_CLOEXEC);
    if (unpacked < 0)
        return sl_fail(error, SL_IO, "cannot unpack %s: %s", file->name, strerror(errno));
    sl_status status = sl_gzip_unpack(file, stated, unpacked, error);
    close(file->descriptor);
    *file = (sl_model_file){file->name, unpacked, stated};
    return status;
}

sl_status sl_gzip_open(const char *folder, const char *name, int64_t most, sl_model_file *file,
                       sl_error *error) {
    SL_TRY(sl_model_file_open(folder, name, file, error));
    sl_status status = unpack_in_place(file, most, error);
    if (status != SL_OK) {
        close(file->descriptor);
        file->descriptor = -1;
    }
    return status;
}
