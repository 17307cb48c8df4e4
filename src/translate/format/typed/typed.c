#include "translate/format/typed/typed.h"

#include "text/unicode.h"

static bool is_boundary(UChar32 c) {
    return c < 0 || sl_is_space(c) || (c < 0x80 ? !sl_is_wordy(c) : u_ispunct(c));
}

/* What follows the pen, if it is known. */
static UChar32 next_character(const sl_pen *pen) {
    if (pen->ahead.length || !pen->next)
        return sl_char_at(pen->ahead, 0);
    return pen->next->raw.start < pen->next->raw.end ? sl_char_at(pen->markup->raw, pen->next->raw.start)
                                                     : -1;
}

sl_padding sl_emphasis_padding(const sl_pen *pen, const sl_markup_piece *piece) {
    if (piece->role != SL_ROLE_EMPHASIS)
        return (sl_padding){0};
    sl_text written = {pen->out->bytes, pen->out->length};
    UChar32 mark = sl_char_at(pen->markup->raw, piece->raw.start); /* an implied closer may be at the end */
    UChar32 before = sl_char_before(written, (int32_t)written.length), after = next_character(pen);
    if (piece->kind == SL_PIECE_CLOSE)
        return (sl_padding){.after = !is_boundary(after) && (mark == '_' || !sl_is_wordy(before))};
    bool follows_closer =
        before == mark && !pen->behind.length && pen->previous && pen->previous->kind == SL_PIECE_CLOSE;
    return (sl_padding){.before =
                            follows_closer || (!is_boundary(before) && (mark == '_' || !sl_is_wordy(after)))};
}

static void add_find(sl_builder *builder, sl_typed_finds finds, sl_typed_find *find) {
    switch (find->kind) {
    case SL_TYPED_OPEN:
        find->opener = builder->markup->piece_count;
        sl_build_piece(builder, SL_PIECE_OPEN, find->span)->role = find->role;
        break;
    case SL_TYPED_CLOSE:
        sl_build_close(builder, finds.items[find->opener].opener, SL_PIECE_CLOSE, find->span);
        break;
    case SL_TYPED_KEPT:
        sl_build_kept(builder, find->span, find->span, SL_ROLE_NONE);
        break;
    case SL_TYPED_BREAK:
        sl_build_plain(builder, sl_build_piece(builder, SL_PIECE_REFERENCE, find->span), SL_TEXT(" "));
        break;
    case SL_TYPED_EDGE:
        sl_build_edge(builder, sl_build_piece(builder, SL_PIECE_POINT, find->span));
        break;
    default:
        sl_build_piece(builder, SL_PIECE_POINT, find->span);
    }
}

static int first_from(sl_typed_finds finds, int32_t at) {
    int first = 0;
    for (int high = finds.count; first < high;) {
        int middle = first + (high - first) / 2;
        if (finds.items[middle].span.start >= at)
            high = middle;
        else
            first = middle + 1;
    }
    return first;
}

bool sl_typed_starts_at(sl_typed_finds finds, int32_t at) {
    int i = first_from(finds, at);
    return i < finds.count && finds.items[i].span.start == at && finds.items[i].kind != SL_TYPED_TEXT;
}

int32_t sl_typed_add(sl_builder *builder, sl_typed_finds finds, sl_span raw) {
    for (int i = first_from(finds, raw.start); i < finds.count && finds.items[i].span.start < raw.end; i++) {
        sl_typed_find *find = &finds.items[i];
        if (find->kind == SL_TYPED_TEXT)
            continue;
        sl_build_text(builder, (sl_span){raw.start, find->span.start});
        add_find(builder, finds, find);
        raw.start = find->span.end;
    }
    sl_build_text(builder, raw);
    return raw.start > raw.end ? raw.start : raw.end;
}

sl_status sl_typed_strip(sl_builder *builder, sl_error *error) {
    static const sl_notation typed = {.pad = sl_emphasis_padding};
    (void)error; /* what is no markup is text */
    sl_typed_finds finds = sl_typed_scan(builder, sl_whole(builder->markup->raw));
    builder->notation = &typed;
    if (finds.has_markup)
        sl_typed_add(builder, finds, sl_whole(builder->markup->raw));
    return SL_OK;
}
