/* Many fine-tuned checkpoints hold only the tokenizer.json that transformers made from their SentencePiece
 * model. This writes that model again, with the checkpoint's own ids. */
#include "base/elements.h"
#include "text/tokenizer/internal.h"

#include <endian.h>
#include <nettle/base64.h>
#include <string.h>

#define FILE_NAME "tokenizer.json"

/* Numbers from sentencepiece_model.proto. */
enum {
    MODEL_PIECE = 1,
    MODEL_TRAINER = 2,
    MODEL_NORMALIZER = 3
};
enum {
    PIECE_TEXT = 1,
    PIECE_SCORE = 2,
    PIECE_TYPE = 3
};
enum {
    TYPE_NORMAL = 1,
    TYPE_UNKNOWN = 2,
    TYPE_BYTE = 6
};
enum {
    TRAINER_ALGORITHM = 3,
    TRAINER_BYTE_FALLBACK = 35,
    ALGORITHM_UNIGRAM = 1,
    ALGORITHM_BPE = 2
};
enum {
    NORMALIZER_CHARSMAP = 2
};

static void put_varint(sl_buffer *out, size_t value) {
    do {
        uint8_t byte = (uint8_t)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        sl_buffer_append(out, &byte, 1);
    } while (value >>= 7);
}

static void put_number(sl_buffer *out, size_t field, size_t value) {
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_float(sl_buffer *out, size_t field, float value) {
    uint32_t bits = htole32(sl_float_bits(value));
    put_varint(out, field << 3 | 5);
    sl_buffer_append(out, &bits, sizeof bits);
}

static void put_bytes(sl_buffer *out, size_t field, const char *bytes, size_t length) {
    put_varint(out, field << 3 | 2);
    put_varint(out, length);
    sl_buffer_append(out, bytes, length);
}

/* Frees `message`. */
static void put_message(sl_buffer *out, size_t field, sl_buffer *message) {
    put_bytes(out, field, message->bytes, message->length);
    out->failed |= message->failed;
    sl_buffer_free(message);
}

static bool is(const json_t *object, const char *key, const char *value) {
    const char *found = json_string_value(json_object_get(object, key));
    return found && strcmp(found, value) == 0;
}

/* A stage stands alone or in a sequence; NULL past the last. */
static const json_t *stage_at(const json_t *stages, const char *list, size_t index) {
    if (is(stages, "type", "Sequence"))
        return json_array_get(json_object_get(stages, list), index);
    return index == 0 && json_is_object(stages) ? stages : NULL;
}

static sl_status refuse_stage(sl_tokenizer_loading *loading, const char *part, const json_t *stage) {
    const char *type = json_string_value(json_object_get(stage, "type"));
    return sl_tokenizer_refuse(loading, FILE_NAME,
                               "its %s (%.80s) is unsupported; this model needs a SentencePiece tokenizer",
                               part, type ? type : "none");
}

static sl_status put_charsmap(sl_tokenizer_loading *loading, const json_t *base64, sl_buffer *out) {
    sl_buffer map = {0}, normalizer = {0};
    size_t length = json_string_length(base64), decoded = 0;
    char *room = sl_buffer_reserve(&map, BASE64_DECODE_LENGTH(length));
    if (!room)
        return sl_no_memory(loading->error);
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    bool valid =
        base64_decode_update(&context, &decoded, (uint8_t *)room, length, json_string_value(base64)) &&
        base64_decode_final(&context);
    put_bytes(&normalizer, NORMALIZER_CHARSMAP, room, valid ? decoded : 0);
    put_message(out, MODEL_NORMALIZER, &normalizer);
    sl_buffer_free(&map);
    return valid ? SL_OK : sl_tokenizer_refuse(loading, FILE_NAME, "precompiled_charsmap is not base64");
}

/* The other stages that are allowed only tidy spaces, as SentencePiece does anyway. */
static sl_status put_normalizer(sl_tokenizer_loading *loading, sl_buffer *out) {
    const json_t *stages = json_object_get(loading->combined, "normalizer"), *stage;
    put_bytes(out, MODEL_NORMALIZER, "", 0); /* protobuf merges it with any that follows */
    for (size_t i = 0; (stage = stage_at(stages, "normalizers", i)); i++) {
        if (is(stage, "type", "Precompiled"))
            SL_TRY(put_charsmap(loading, json_object_get(stage, "precompiled_charsmap"), out));
        else if (!is(stage, "type", "Strip") && !is(json_object_get(stage, "pattern"), "Regex", " {2,}"))
            return refuse_stage(loading, "normalizer", stage);
    }
    return SL_OK;
}

static sl_status check_pre_tokenizer(sl_tokenizer_loading *loading) {
    const json_t *stages = json_object_get(loading->combined, "pre_tokenizer"), *stage;
    bool marks_spaces = false;
    for (size_t i = 0; (stage = stage_at(stages, "pretokenizers", i)); i++) {
        if (is(stage, "type", "Metaspace") && !is(stage, "prepend_scheme", "never") &&
            !json_is_false(json_object_get(stage, "add_prefix_space")))
            marks_spaces = true;
        else if (!is(stage, "type", "WhitespaceSplit"))
            return refuse_stage(loading, "pre_tokenizer", stage);
    }
    return marks_spaces ? SL_OK : refuse_stage(loading, "pre_tokenizer", stages);
}

static sl_status load_vocabulary(sl_tokenizer_loading *loading, const json_t *model) {
    json_t *vocabulary = json_object_get(model, "vocab"), *entry;
    if (!json_array_size(vocabulary))
        return sl_vocabulary_put_object(loading, FILE_NAME, vocabulary);
    size_t id;
    json_array_foreach(vocabulary, id, entry) {
        const char *text = json_string_value(json_array_get(entry, 0));
        if (!text || !json_is_number(json_array_get(entry, 1)))
            return sl_tokenizer_refuse(loading, FILE_NAME, "token %zu must be a text and a score", id);
        SL_TRY(sl_vocabulary_put(loading, FILE_NAME, (double)id, sl_piece_of(text, SL_PIECE_TEXT)));
    }
    return SL_OK;
}

/* BPE's merges are in the order of the ids that they make, so the id serves as the score. */
static void put_pieces(sl_tokenizer *tokenizer, const json_t *model, sl_buffer *out) {
    const json_t *scored = json_object_get(model, "vocab");
    bool byte_fallback = json_is_true(json_object_get(model, "byte_fallback"));
    for (int id = 0; id < tokenizer->size; id++) {
        sl_piece *piece = &tokenizer->pieces[id];
        if (piece->role != SL_PIECE_TEXT && piece->role != SL_PIECE_UNKNOWN)
            continue;
        if (byte_fallback && piece->text.length == 6 && strncmp(piece->text.bytes, "<0x", 3) == 0)
            piece->role = SL_PIECE_BYTE;
        const json_t *score = json_array_get(json_array_get(scored, (size_t)id), 1);
        sl_buffer message = {0};
        put_bytes(&message, PIECE_TEXT, piece->text.bytes, piece->text.length);
        put_float(&message, PIECE_SCORE, score ? (float)json_number_value(score) : (float)-id);
        put_number(&message, PIECE_TYPE,
                   piece->role == SL_PIECE_UNKNOWN ? TYPE_UNKNOWN
                   : piece->role == SL_PIECE_BYTE  ? TYPE_BYTE
                                                   : TYPE_NORMAL);
        put_message(out, MODEL_PIECE, &message);
    }
    sl_buffer trainer = {0};
    put_number(&trainer, TRAINER_ALGORITHM, json_is_array(scored) ? ALGORITHM_UNIGRAM : ALGORITHM_BPE);
    put_number(&trainer, TRAINER_BYTE_FALLBACK, byte_fallback);
    put_message(out, MODEL_TRAINER, &trainer);
}

static sl_status build(sl_tokenizer_loading *loading, const json_t *model, sl_buffer *out) {
    SL_TRY(put_normalizer(loading, out));
    put_pieces(loading->tokenizer, model, out);
    return out->failed ? sl_no_memory(loading->error)
                       : sl_pieces_open(loading, FILE_NAME, (sl_text){out->bytes, out->length});
}

sl_status sl_rebuild_load(sl_tokenizer_loading *loading) {
    SL_TRY(sl_tokenizer_read_json(loading, FILE_NAME, true, &loading->combined));
    const json_t *model = json_object_get(loading->combined, "model");
    if (json_object_get(model, "type") && !is(model, "type", "Unigram") && !is(model, "type", "BPE"))
        return refuse_stage(loading, "model", model);
    SL_TRY(check_pre_tokenizer(loading));
    SL_TRY(load_vocabulary(loading, model));
    /* First, so that special and added tokens are left out of the model. */
    SL_TRY(sl_added_load(loading));
    sl_buffer serialized = {0};
    sl_status status = build(loading, model, &serialized);
    sl_buffer_free(&serialized);
    return status;
}
