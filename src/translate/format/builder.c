#include "translate/format/builder.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/joins.h"
#include "text/unicode.h"

enum {
    PADDING = 16,      /* md4c looks a few bytes past the end of its input */
    SHORTEST_WORD = 3, /* bytes; anything shorter may be an ending */
    LONGEST_WORD = 64
};

static const sl_notation as_it_stands;

sl_builder sl_builder_start(sl_strip_options options, sl_arena *arena, sl_markup *markup) {
    return (sl_builder){.options = options,
                        .markup = markup,
                        .arena = arena,
                        .scratch.budget = arena->budget,
                        .scanned = markup->raw,
                        .notation = &as_it_stands,
                        .plain.budget = arena->budget};
}

void sl_builder_free(sl_builder *builder) {
    sl_buffer_free(&builder->plain);
    sl_arena_free(&builder->scratch);
}

char *sl_builder_copy_raw(sl_builder *builder) {
    sl_text raw = builder->markup->raw;
    char *copy = SL_NEW(&builder->scratch, char, raw.length + PADDING);
    if (copy)
        builder->scanned.bytes = memcpy(copy, raw.bytes, raw.length);
    return copy;
}

sl_markup_piece *sl_build_piece(sl_builder *builder, sl_markup_kind kind, sl_span raw) {
    sl_markup *markup = builder->markup;
    sl_markup_piece *pieces =
        builder->failed ? NULL
                        : sl_grow(&builder->scratch, markup->pieces, markup->piece_count, sizeof *pieces);
    if (!pieces) {
        builder->failed = true;
        return &builder->spare;
    }
    int32_t at = sl_builder_end(builder);
    markup->pieces = pieces;
    pieces[markup->piece_count] = (sl_markup_piece){
        .raw = raw, .plain = {at, at}, .notation = builder->notation, .partner = -1, .kind = kind};
    return &pieces[markup->piece_count++];
}

void sl_build_plain(sl_builder *builder, sl_markup_piece *piece, sl_text text) {
    builder->failed |= !sl_buffer_append(&builder->plain, text.bytes, text.length);
    piece->plain.end = sl_builder_end(builder);
}

void sl_build_space(sl_builder *builder, sl_markup_piece *piece) {
    int32_t end = sl_builder_end(builder);
    if (!builder->silent && end > builder->block_start && builder->plain.bytes[end - 1] != ' ')
        sl_build_plain(builder, piece, SL_TEXT(" "));
}

static bool close_block(sl_builder *builder) {
    sl_span block = {builder->block_start, sl_builder_end(builder)};
    if (block.start == block.end)
        return false;
    block.end -= builder->plain.bytes[block.end - 1] == ' ';
    if (block.start < block.end)
        builder->failed |= !sl_spans_add(&builder->blocks, builder->arena, block);
    return true;
}

void sl_build_edge(sl_builder *builder, sl_markup_piece *piece) {
    piece->edge = true;
    if (close_block(builder))
        sl_build_plain(builder, piece, SL_TEXT("\n\n"));
    builder->block_start = sl_builder_end(builder);
}

void sl_build_text(sl_builder *builder, sl_span raw) {
    if (raw.start < raw.end)
        sl_build_plain(builder, sl_build_piece(builder, SL_PIECE_TEXT, raw),
                       sl_slice(builder->markup->raw, raw));
}

static int32_t add_spaces(sl_builder *builder, sl_span rest) {
    const char *bytes = builder->scanned.bytes;
    int32_t end = rest.start;
    int line_ends = 0;
    for (; end < rest.end && sl_is_ascii_space(bytes[end]); end++)
        line_ends += bytes[end] == '\r' || (bytes[end] == '\n' && (end == 0 || bytes[end - 1] != '\r'));
    sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_SPACE, (sl_span){rest.start, end});
    bool in_inset = builder->markup->body.last > 0; /* where an empty line parts paragraphs */
    if ((line_ends > 0 && builder->keeps_lines) || (line_ends > 1 && in_inset))
        sl_build_edge(builder, piece);
    else
        sl_build_space(builder, piece);
    return end;
}

static bool starts_escape(const sl_builder *builder, int32_t at) {
    return builder->notation->escapes && sl_is_one_of(builder->scanned.bytes[at], builder->notation->escapes);
}

/* Takes words, and the single spaces between them. */
static int32_t add_run(sl_builder *builder, sl_span rest) {
    const char *bytes = builder->scanned.bytes;
    sl_span run = {rest.start, rest.start + 1};
    for (int32_t at = run.end; at < rest.end && !starts_escape(builder, at); at++) {
        if (!sl_is_ascii_space(bytes[at]))
            run.end = at + 1;
        else if (bytes[at] != ' ' || at > run.end)
            break;
    }
    sl_build_text(builder, run);
    return run.end;
}

static int32_t add_reference(sl_builder *builder, sl_span rest) {
    sl_reference reference = builder->notation->read_reference(sl_slice(builder->markup->raw, rest));
    if (reference.raw_length == 0)
        return add_run(builder, rest);
    sl_span raw = {rest.start, rest.start + reference.raw_length};
    if (reference.length == 0) {
        sl_build_kept(builder, raw, raw, SL_ROLE_NONE);
    } else if (sl_is_ascii_space(reference.bytes[0]) && !reference.reusable) {
        sl_build_space(builder, sl_build_piece(builder, SL_PIECE_SPACE, raw));
    } else {
        sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_REFERENCE, raw);
        piece->role = reference.reusable && reference.bytes[0] != ' ' ? SL_ROLE_SPELLING : SL_ROLE_NONE;
        sl_build_plain(builder, piece, (sl_text){reference.bytes, (size_t)reference.length});
    }
    return raw.end;
}

void sl_build_words(sl_builder *builder, sl_span raw) {
    while (raw.start < raw.end && !builder->failed)
        raw.start = sl_is_ascii_space(builder->scanned.bytes[raw.start]) ? add_spaces(builder, raw)
                    : starts_escape(builder, raw.start)                  ? add_reference(builder, raw)
                                                                         : add_run(builder, raw);
}

static void note_kept(sl_builder *builder, int opener) {
    sl_markup *markup = builder->markup;
    sl_span text = sl_trim(sl_builder_plain(builder),
                           (sl_span){markup->pieces[opener].plain.end, sl_builder_end(builder)});
    if (text.start == text.end)
        return;
    /* What was kept inside it now moves with it. */
    for (; builder->kept.count && markup->kept_openers[builder->kept.count - 1] > opener;
         builder->kept.count--)
        markup->pieces[markup->kept_openers[builder->kept.count - 1]].frozen = false;
    int32_t *openers = sl_grow(builder->arena, markup->kept_openers, builder->kept.count, sizeof *openers);
    if (openers) {
        markup->kept_openers = openers;
        openers[builder->kept.count] = opener;
    }
    builder->failed |= !openers || !sl_spans_add(&builder->kept, builder->arena, text);
}

sl_markup_piece *sl_build_close(sl_builder *builder, int opener, sl_markup_kind kind, sl_span raw) {
    if (builder->failed)
        return &builder->spare;
    sl_markup *markup = builder->markup;
    if (markup->pieces[opener].frozen)
        note_kept(builder, opener);
    markup->pieces[opener].partner = markup->piece_count;
    uint8_t role = markup->pieces[opener].role;
    sl_markup_piece *piece = sl_build_piece(builder, kind, raw);
    piece->partner = opener;
    piece->role = role;
    return piece;
}

/* The model reads it on one line, whatever lines it was on. */
static void add_unwrapped(sl_builder *builder, sl_span raw) {
    for (int32_t at = raw.start; at < raw.end; raw.start = at) {
        const char *bytes = builder->markup->raw.bytes;
        bool is_line_end = sl_is_one_of(bytes[at], "\r\n");
        while (at < raw.end && sl_is_one_of(bytes[at], "\r\n") == is_line_end)
            at++;
        if (is_line_end)
            sl_build_space(builder, sl_build_piece(builder, SL_PIECE_SPACE, (sl_span){raw.start, at}));
        else
            sl_build_text(builder, (sl_span){raw.start, at});
    }
}

void sl_build_kept(sl_builder *builder, sl_span raw, sl_span inner, sl_markup_role role) {
    int opener = builder->markup->piece_count;
    sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_OPEN, (sl_span){raw.start, inner.start});
    piece->frozen = true;
    piece->role = role;
    add_unwrapped(builder, inner);
    sl_build_close(builder, opener, SL_PIECE_CLOSE, (sl_span){inner.end, raw.end});
}

void sl_build_inset(sl_builder *builder, sl_span raw, const sl_notation *notation) {
    sl_markup *markup = builder->markup;
    if (!builder->options.whole || builder->failed || !sl_has_letter(sl_slice(markup->raw, raw)))
        return;
    sl_inset *insets = sl_grow(builder->arena, markup->insets, markup->inset_count, sizeof *insets);
    builder->failed |= !insets;
    if (!insets)
        return;
    markup->insets = insets;
    insets[markup->inset_count++] =
        (sl_inset){.raw = raw, .notation = notation, .host = markup->piece_count - 1, .written_at = -1};
}

bool sl_builder_parts_words(sl_builder *builder, int32_t next, bool between_elements) {
    sl_text plain = sl_builder_plain(builder), raw = builder->markup->raw;
    int32_t end = sl_builder_end(builder), start = SL_MAX(builder->block_start, end - LONGEST_WORD);
    if (start >= end || !sl_is_in_word(sl_char_before(plain, end)) || !sl_is_in_word(sl_char_at(raw, next)))
        return false;
    sl_span left = {end, end}, right = {next, sl_skip(raw, next, sl_is_in_word)};
    while (left.start > start && sl_is_in_word(sl_char_before(plain, left.start)))
        sl_char_previous(plain, &left.start);
    if (between_elements && sl_is_lower(sl_char_before(plain, end)) && sl_is_upper(sl_char_at(raw, next)))
        return true;
    if (!between_elements && SL_MIN(left.end - left.start, right.end - right.start) < SHORTEST_WORD)
        return false;
    sl_join join = sl_join_of(builder->options.vocabulary, sl_slice(plain, left), sl_slice(raw, right),
                              builder->arena->budget);
    builder->failed |= join.failed;
    return between_elements ? !join.is_one_word && !join.has_lone_letter : join.are_two_words;
}

static void end_part(sl_builder *builder, int32_t at) {
    sl_build_edge(builder, sl_build_piece(builder, SL_PIECE_POINT, (sl_span){at, at}));
}

/* Their blocks go among the others, each after the block that holds its tag. */
static void read_insets(sl_builder *builder) {
    sl_markup *markup = builder->markup;
    end_part(builder, (int32_t)markup->raw.length);
    markup->body.last = markup->piece_count - 1;
    sl_spans own = builder->blocks;
    builder->blocks = (sl_spans){0};
    builder->silent = builder->keeps_lines = false;
    int taken = 0;
    for (int i = 0; i <= markup->inset_count && !builder->failed; i++) {
        sl_inset *inset = &markup->insets[i];
        int32_t until = i < markup->inset_count ? markup->pieces[inset->host].plain.start : INT32_MAX;
        for (; taken < own.count && own.spans[taken].start < until; taken++)
            builder->failed |= !sl_spans_add(&builder->blocks, builder->arena, own.spans[taken]);
        if (i == markup->inset_count)
            break;
        builder->notation = inset->notation;
        inset->plain.start = sl_builder_end(builder);
        inset->pieces.first = markup->piece_count;
        sl_build_words(builder, inset->raw);
        end_part(builder, inset->raw.end);
        inset->plain.end = sl_builder_end(builder);
        inset->pieces.last = markup->piece_count - 1;
    }
}

static sl_status leave_whole(sl_builder *builder, sl_error *error) {
    sl_markup *markup = builder->markup;
    markup->pieces = SL_NEW(builder->arena, sl_markup_piece, 1);
    if (!markup->pieces)
        return sl_no_memory(error);
    sl_span all = sl_whole(markup->raw);
    markup->pieces[0] = (sl_markup_piece){.raw = all, .plain = all, .notation = &as_it_stands, .partner = -1};
    markup->text = markup->raw;
    markup->blocks = &markup->pieces[0].plain;
    markup->piece_count = markup->block_count = 1;
    return SL_OK;
}

sl_status sl_builder_finish(sl_builder *builder, sl_error *error) {
    sl_markup *markup = builder->markup;
    if (!markup->piece_count && !markup->has_blocks && !builder->failed)
        return leave_whole(builder, error);
    if (markup->inset_count) {
        read_insets(builder);
    } else {
        close_block(builder);
        markup->body.last = markup->piece_count - 1;
    }
    sl_markup_piece *pieces = SL_NEW(builder->arena, sl_markup_piece, markup->piece_count);
    if (pieces && markup->piece_count)
        memcpy(pieces, markup->pieces, (size_t)markup->piece_count * sizeof *pieces);
    markup->pieces = pieces;
    sl_text plain = sl_builder_plain(builder);
    markup->text =
        (sl_text){sl_arena_copy(builder->arena, plain.length ? plain.bytes : "", plain.length), plain.length};
    markup->blocks = builder->blocks.spans, markup->block_count = builder->blocks.count;
    markup->kept = builder->kept.spans, markup->kept_count = builder->kept.count;
    return builder->failed || !pieces || !markup->text.bytes ? sl_no_memory(error) : SL_OK;
}
