#include "translate/format/message/label.h"

#include "base/numbers.h"
#include "text/unicode.h"

/* Where there is an accelerator, its mark stands for itself when it is doubled. */
static int32_t add_with_doubled(sl_builder *builder, sl_typed_finds finds, char mark, sl_span raw) {
    const char *bytes = builder->scanned.bytes;
    for (int32_t at = raw.start; at + 1 < raw.end; at++) {
        if (at < raw.start || bytes[at] != mark || bytes[at + 1] != mark)
            continue;
        raw.start = sl_typed_add(builder, finds, (sl_span){raw.start, at});
        if (raw.start > at || sl_typed_starts_at(finds, at))
            continue;
        sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_REFERENCE, (sl_span){at, at + 2});
        piece->role = SL_ROLE_SPELLING;
        sl_build_plain(builder, piece, (sl_text){&mark, 1});
        raw.start = at + 2;
    }
    return raw.start < raw.end ? sl_typed_add(builder, finds, raw) : raw.start;
}

int32_t sl_label_add(sl_builder *builder, sl_typed_finds finds, sl_span accelerator, sl_span raw) {
    if (accelerator.start < raw.start || accelerator.end > raw.end)
        return sl_typed_add(builder, finds, raw);
    const char *first = builder->scanned.bytes + accelerator.start;
    char mark = first[*first == '('];
    raw.start = add_with_doubled(builder, finds, mark, (sl_span){raw.start, accelerator.start});
    if (raw.start == accelerator.start && !sl_typed_starts_at(finds, raw.start)) {
        sl_build_piece(builder, SL_PIECE_POINT, accelerator)->role = SL_ROLE_ACCELERATOR;
        raw.start = accelerator.end;
    }
    return add_with_doubled(builder, finds, mark, raw);
}
