#include "support/round_trip.h"

#include "text/unicode.h"

static const char *check_pieces(const sl_markup *markup, sl_arena *arena) {
    int *open = SL_NEW(arena, int, markup->piece_count), depth = 0;
    int32_t plain = 0;
    for (int i = 0; i < markup->piece_count; i++) {
        const sl_markup_piece *piece = &markup->pieces[i];
        if (piece->plain.start != plain || piece->plain.end < plain)
            return "the pieces do not tile the plain text";
        plain = piece->plain.end;
        if (piece->raw.start < 0 || piece->raw.end < piece->raw.start ||
            (size_t)piece->raw.end > markup->raw.length || !sl_is_utf8(sl_slice(markup->raw, piece->raw)))
            return "a piece is no part of the raw text";
        if (piece->kind == SL_PIECE_TEXT &&
            !sl_text_equal(sl_slice(markup->raw, piece->raw), sl_slice(markup->text, piece->plain)))
            return "a piece of text differs between the two texts";
        if (piece->kind == SL_PIECE_OPEN)
            open[depth++] = i;
        if (sl_piece_closes(piece) &&
            (!depth || open[--depth] != piece->partner || markup->pieces[piece->partner].partner != i))
            return "the tags are not well nested";
    }
    return depth                                  ? "a tag is not closed"
           : (size_t)plain != markup->text.length ? "some plain text has no piece"
                                                  : NULL;
}

const char *sl_check_round_trip(sl_stand_in_translator *translator, sl_strip_options options, sl_text raw,
                                sl_manner manner, sl_text *translation) {
    sl_markup markup, again;
    sl_error error;
    *translation = raw;
    sl_status status = sl_format_strip(options, raw, &translator->arena, &markup, &error);
    if (status != SL_OK)
        return status == SL_INVALID || status == SL_TOO_LARGE ? NULL : "it failed, and not for its input";
    const char *fault = check_pieces(&markup, &translator->arena);
    if (fault || !sl_is_utf8(markup.text))
        return fault ? fault : "the plain text is not UTF-8";
    *translation = sl_stand_in_translate(translator, &markup, manner);
    /* HTML gets the end tags that it lacks, and its own tests have the rest. */
    bool is_mended = options.format == SL_FORMAT_HTML ||
                     (options.format == SL_FORMAT_MARKDOWN && memchr(raw.bytes, '<', raw.length));
    if (manner == SL_COPY && !markup.rearranged && !is_mended && !sl_text_equal(*translation, raw))
        return "a copy differs from its source";
    if (!sl_is_utf8(*translation))
        return "the translation is not UTF-8";
    /* Capitals spoil the words of a message that only looks like ICU's. */
    bool is_checked =
        options.format == SL_FORMAT_XML || (options.format == SL_FORMAT_MESSAGE && markup.has_blocks);
    return is_checked &&
                   sl_format_strip(options, *translation, &translator->arena, &again, &error) == SL_INVALID
               ? "the translation is malformed"
               : NULL;
}
