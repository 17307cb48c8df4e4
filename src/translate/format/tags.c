#include "translate/format/tags.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/format.h"
#include "translate/format/placement.h"

/* How the source wrote a character, so that the translation can write it the same way. */
typedef struct {
    UChar32 character;
    sl_text raw;
} spelling;

enum {
    MOST_SPELLINGS = 64
};

typedef struct {
    const sl_markup *markup;
    sl_buffer *out;
    sl_text target;
    int32_t written; /* of the target's bytes */
    int32_t *starts, *ends;
    const sl_mark *replacement, *replacements_end;
    spelling spellings[MOST_SPELLINGS];
    int spelling_count;
} writer;

static void write_bytes(sl_buffer *out, sl_text text) {
    sl_buffer_append(out, text.bytes, text.length);
}

static void write_piece(const sl_markup *markup, int index, sl_buffer *out) {
    const sl_markup_piece *piece = &markup->pieces[index];
    if (piece->kind == SL_PIECE_TEXT)
        markup->syntax->put_source(sl_slice(markup->raw, piece->raw), out);
    else
        markup->syntax->put_piece(markup, piece, out);
}

static sl_span overlap(sl_span a, sl_span b) {
    int32_t start = SL_MAX(a.start, b.start);
    return (sl_span){start, SL_MAX(start, SL_MIN(a.end, b.end))};
}

void sl_tags_gap(const sl_markup *markup, sl_span before, sl_span after, sl_buffer *out) {
    int last = before.start < 0 ? -1 : sl_placement_extent(markup, before).last;
    int first = after.start < 0 ? markup->piece_count : sl_placement_extent(markup, after).first;
    sl_span gap = {SL_MAX(before.end, 0), after.start < 0 ? (int32_t)markup->text.length : after.start};
    for (int i = SL_MAX(last, 0); i <= first && i < markup->piece_count; i++) {
        if (markup->pieces[i].kind == SL_PIECE_TEXT)
            markup->syntax->put_source(sl_slice(markup->text, overlap(markup->pieces[i].plain, gap)), out);
        else if (i > last && i < first)
            write_piece(markup, i, out);
    }
}

/* Notes that the target's next `length` bytes became all that was written since `start`. */
static void advance(writer *w, size_t start, int32_t length) {
    for (int32_t end = w->written + length; w->written < end; w->written++) {
        w->starts[w->written] = (int32_t)start;
        w->ends[w->written + 1] = (int32_t)w->out->length;
    }
}

/* Writes pieces as they came, for the target's bytes that are a copy of `plain`. */
static void write_copy(writer *w, sl_piece_range pieces, sl_span plain) {
    for (int i = pieces.first; i <= pieces.last; i++) {
        const sl_markup_piece *piece = &w->markup->pieces[i];
        sl_span part = overlap(piece->plain, plain);
        size_t start = w->out->length;
        if (piece->kind != SL_PIECE_TEXT) {
            write_piece(w->markup, i, w->out);
            advance(w, start, part.end - part.start);
            continue;
        }
        /* Only the first and last piece can reach out of a sentence. */
        sl_span shown = i == pieces.first || i == pieces.last ? part : piece->plain;
        for (int32_t at = shown.start; at < shown.end; at++, start = w->out->length) {
            w->markup->syntax->put_source((sl_text){w->markup->text.bytes + at, 1}, w->out);
            advance(w, start, at >= part.start && at < part.end);
        }
    }
}

static void write_pieces(writer *w, sl_piece_range pieces) {
    for (int i = pieces.first; i <= pieces.last; i++)
        write_piece(w->markup, i, w->out);
}

static void write_replacement(writer *w) {
    const sl_mark *mark = w->replacement++;
    int32_t length = mark->at.end - mark->at.start;
    if (mark->source >= 0) {
        write_copy(w, mark->pieces, (sl_span){mark->source, mark->source + length});
        return;
    }
    size_t start = w->out->length;
    write_pieces(w, mark->pieces);
    advance(w, start, length);
}

static const spelling *find_spelling(const writer *w, UChar32 character) {
    for (int i = 0; i < w->spelling_count; i++)
        if (w->spellings[i].character == character)
            return &w->spellings[i];
    return NULL;
}

static void learn_spellings(writer *w, sl_piece_range extent) {
    for (int i = extent.first; i <= extent.last && w->spelling_count < MOST_SPELLINGS; i++) {
        const sl_markup_piece *piece = &w->markup->pieces[i];
        if (piece->kind != SL_PIECE_REFERENCE || piece->plain.start == piece->plain.end)
            continue;
        int32_t end = piece->plain.start;
        spelling found = {sl_char_next(w->markup->text, &end), sl_slice(w->markup->raw, piece->raw)};
        if (end == piece->plain.end && found.raw.bytes[found.raw.length - 1] == ';' &&
            !find_spelling(w, found.character))
            w->spellings[w->spelling_count++] = found;
    }
}

static void write_character(writer *w) {
    int32_t end = w->written;
    UChar32 character = sl_char_next(w->target, &end);
    const spelling *known = find_spelling(w, character);
    size_t start = w->out->length;
    if (known)
        write_bytes(w->out, known->raw);
    else
        w->markup->syntax->put_character(sl_slice(w->target, (sl_span){w->written, end}), w->out);
    advance(w, start, end - w->written);
}

static void write_until(writer *w, int32_t end) {
    while (w->written < end) {
        if (w->replacement < w->replacements_end && w->replacement->at.start == w->written)
            write_replacement(w);
        else
            write_character(w);
    }
}

static void write_mark(writer *w, const sl_mark *mark) {
    write_until(w, mark->at.start);
    bool apart = mark->kind == SL_MARK_RESTORE;
    if (apart && sl_is_wordy(sl_char_before(w->target, w->written)))
        sl_buffer_puts(w->out, " ");
    write_pieces(w, mark->pieces);
    if (apart && sl_is_wordy(sl_char_at(w->target, w->written)))
        sl_buffer_puts(w->out, " ");
}

bool sl_tags_within(const sl_markup *markup, sl_span sentence) {
    if (!sl_markup_has_tags(markup))
        return false;
    sl_piece_range extent = sl_placement_extent(markup, sentence);
    for (int i = extent.first; i <= extent.last; i++) {
        const sl_markup_piece *piece = &markup->pieces[i];
        if (piece->kind != SL_PIECE_TEXT &&
            (piece->kind != SL_PIECE_SPACE || piece->plain.start == piece->plain.end))
            return true;
    }
    return false;
}

static sl_status write_sentence(writer *w, sl_span sentence, const sl_alignment *alignment, sl_arena *scratch,
                                sl_error *error) {
    sl_piece_range extent = sl_placement_extent(w->markup, sentence);
    if (sl_text_equal(w->target, sl_slice(w->markup->text, sentence))) {
        write_copy(w, extent, sentence);
        return SL_OK;
    }
    if (sl_tags_within(w->markup, sentence)) {
        sl_placement placement;
        SL_TRY(sl_placement_create(w->markup, sentence, w->target, alignment, scratch, &placement, error));
        w->replacement = placement.replacements;
        w->replacements_end = placement.replacements + placement.replacement_count;
        learn_spellings(w, extent);
        for (int i = 0; i < placement.mark_count; i++)
            write_mark(w, &placement.marks[i]);
    }
    write_until(w, (int32_t)w->target.length);
    return SL_OK;
}

sl_status sl_tags_place(const sl_markup *markup, sl_span sentence, sl_text target,
                        const sl_alignment *alignment, sl_arena *arena, sl_tagged *tagged, sl_error *error) {
    *tagged = (sl_tagged){.text = target};
    if (!sl_markup_has_tags(markup))
        return SL_OK;
    *tagged = (sl_tagged){.starts = SL_NEW(arena, int32_t, target.length + 1),
                          .ends = SL_NEW(arena, int32_t, target.length + 1)};
    if (!tagged->starts || !tagged->ends)
        return sl_no_memory(error);
    sl_buffer out = {.budget = arena->budget};
    sl_arena scratch = {.budget = arena->budget};
    writer w = {
        .markup = markup, .out = &out, .target = target, .starts = tagged->starts, .ends = tagged->ends};
    sl_status status = write_sentence(&w, sentence, alignment, &scratch, error);
    sl_arena_free(&scratch);
    tagged->starts[target.length] = tagged->ends[target.length];
    if (status == SL_OK && !out.failed)
        tagged->text = (sl_text){sl_arena_copy(arena, out.length ? out.bytes : "", out.length), out.length};
    sl_buffer_free(&out);
    return status != SL_OK || tagged->text.bytes ? status : sl_no_memory(error);
}

sl_span sl_tagged_span(const sl_tagged *tagged, sl_span plain) {
    if (plain.start < 0 || !tagged->starts)
        return plain;
    int32_t start = tagged->starts[plain.start];
    return (sl_span){start, plain.start < plain.end ? tagged->ends[plain.end] : start};
}
