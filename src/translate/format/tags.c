#include "translate/format/tags.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/format/extent.h"
#include "translate/format/pieces.h"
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
    const sl_notation *notation;
    sl_buffer *out;
    sl_text source, target;
    int32_t written; /* of the target's bytes */
    int32_t *starts, *ends;
    const sl_mark *mark, *marks_end, *replacement, *replacements_end; /* the next of each */
    const sl_markup_piece *previous, *after_all; /* the last piece written; the one after the sentence */
    int32_t previous_at;                         /* in the target */
    bool is_hollow;                              /* nothing has followed the last start tag */
    spelling spellings[MOST_SPELLINGS];
    int spelling_count;
} writer;

void sl_tags_gap(const sl_markup *markup, sl_piece_range part, sl_span before, sl_span after,
                 sl_buffer *out) {
    int last = before.start < 0 ? part.first - 1 : sl_extent_of(markup, before).last;
    int first = after.start < 0 ? part.last + 1 : sl_extent_of(markup, after).first;
    sl_span gap = {SL_MAX(before.end, 0), after.start < 0 ? (int32_t)markup->text.length : after.start};
    for (int i = SL_MAX(last, part.first); i <= SL_MIN(first, part.last); i++) {
        if (markup->pieces[i].kind == SL_PIECE_TEXT)
            sl_piece_put_part(markup, i, gap, out);
        else if (i > last && i < first)
            sl_piece_put(markup, i, out);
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
        sl_span part = {SL_MAX(piece->plain.start, plain.start), SL_MIN(piece->plain.end, plain.end)};
        size_t start = w->out->length;
        if (piece->kind != SL_PIECE_TEXT) {
            sl_piece_put(w->markup, i, w->out);
            advance(w, start, part.end - part.start);
            continue;
        }
        /* Only the first and last piece can reach out of a sentence. */
        sl_span shown = i == pieces.first || i == pieces.last ? part : piece->plain;
        for (int32_t at = shown.start; at < shown.end; at++, start = w->out->length) {
            sl_piece_put_part(w->markup, i, (sl_span){at, at + 1}, w->out);
            advance(w, start, at >= part.start && at < part.end);
        }
    }
}

/* The pen as it will be at byte `at` of the target, with the next mark and replacement still to come. */
static sl_pen pen_at(const writer *w, int32_t at) {
    const sl_mark *next = w->mark < w->marks_end ? w->mark : NULL;
    if (w->replacement < w->replacements_end && (!next || w->replacement->at.start < next->at.start))
        next = w->replacement;
    int32_t end = next ? SL_MAX(next->at.start, at) : (int32_t)w->target.length;
    return (sl_pen){.markup = w->markup,
                    .out = w->out,
                    .source = w->source,
                    .behind = sl_slice(w->target, (sl_span){w->previous_at, w->written}),
                    .ahead = sl_slice(w->target, (sl_span){at, end}),
                    .previous = w->previous,
                    .next = next ? &w->markup->pieces[next->pieces.first] : w->after_all};
}

/* Those that the mark asks for, where words would touch it, and those that its notation needs. */
static sl_padding padding_for(const writer *w, const sl_mark *mark) {
    sl_pen pen = pen_at(w, SL_MAX(w->written, mark->at.end));
    UChar32 before = sl_char_before((sl_text){w->out->bytes, w->out->length}, (int32_t)w->out->length);
    UChar32 after = sl_char_at(w->target, SL_MAX(w->written, mark->at.end));
    bool opened = !pen.behind.length && pen.previous && pen.previous->kind == SL_PIECE_OPEN;
    bool closes = !pen.ahead.length && pen.next && sl_piece_closes(pen.next);
    sl_padding padding = {mark->padding.before && before >= 0 && !sl_is_space(before) && !opened &&
                              !(pen.behind.length && sl_is_one_of(before, "(['")),
                          mark->padding.after && sl_is_wordy(after) && !closes};
    if (w->notation->pad) {
        padding.before |= w->notation->pad(&pen, &w->markup->pieces[mark->pieces.first]).before;
        padding.after |= w->notation->pad(&pen, &w->markup->pieces[mark->pieces.last]).after;
    }
    return padding;
}

static void write_character(writer *w, const sl_pen *pen, sl_text character) {
    UChar32 c = sl_char_at(character, 0);
    for (int i = 0; i < w->spelling_count; i++)
        if (w->spellings[i].character == c) {
            sl_put_text(w->out, w->spellings[i].raw);
            return;
        }
    if (w->markup->has_blocks && c < ' ') /* a line end could end the block, and XML has no other controls */
        sl_buffer_puts(w->out, " ");
    else if (w->notation->put_character)
        w->notation->put_character(pen, character);
    else
        sl_put_text(w->out, character);
}

/* An element for which the translation has no word keeps the source's. */
static void fill_hollow(writer *w, const sl_markup_piece *closer) {
    sl_text plain = w->markup->text;
    sl_span words = sl_trim(plain, (sl_span){w->previous->plain.end, closer->plain.start});
    sl_pen pen = {w->markup, w->out, w->source, .previous = w->previous, .next = closer};
    for (int32_t at = words.start, end = at; at < words.end; at = end) {
        sl_char_next(plain, &end);
        pen.behind = sl_slice(plain, (sl_span){words.start, at});
        pen.ahead = sl_slice(plain, (sl_span){at, words.end});
        write_character(w, &pen, sl_slice(plain, (sl_span){at, end}));
    }
}

static void write_pieces(writer *w, const sl_mark *mark) {
    const sl_markup_piece *first = &w->markup->pieces[mark->pieces.first];
    if (w->is_hollow && sl_piece_closes(first))
        fill_hollow(w, first);
    sl_padding padding = padding_for(w, mark);
    sl_buffer_puts(w->out, padding.before ? " " : "");
    size_t start = w->out->length;
    int32_t length = mark->at.end - mark->at.start;
    if (length && mark->source >= 0) {
        write_copy(w, mark->pieces, (sl_span){mark->source, mark->source + length});
    } else {
        sl_pen pen = pen_at(w, w->written);
        for (int i = mark->pieces.first; i <= mark->pieces.last; i++)
            if (first->role == SL_ROLE_ACCELERATOR)
                w->notation->put_accelerator(&pen, first);
            else
                sl_piece_put(w->markup, i, w->out);
        advance(w, start, length);
    }
    sl_buffer_puts(w->out, padding.after ? " " : "");
    w->previous = &w->markup->pieces[mark->pieces.last];
    w->previous_at = w->written;
    w->is_hollow = w->previous->kind == SL_PIECE_OPEN;
}

static void write_until(writer *w, int32_t end) {
    while (w->written < end) {
        if (w->replacement < w->replacements_end && w->replacement->at.start == w->written) {
            write_pieces(w, w->replacement++);
            continue;
        }
        sl_span character = {w->written, w->written};
        sl_char_next(w->target, &character.end);
        sl_pen pen = pen_at(w, w->written);
        size_t start = w->out->length;
        write_character(w, &pen, sl_slice(w->target, character));
        advance(w, start, character.end - character.start);
        w->is_hollow = false;
    }
}

static void learn_spellings(writer *w, sl_piece_range extent) {
    for (int i = extent.first; i <= extent.last && w->spelling_count < MOST_SPELLINGS; i++) {
        const sl_markup_piece *piece = &w->markup->pieces[i];
        if (piece->role != SL_ROLE_SPELLING || piece->plain.start == piece->plain.end)
            continue;
        int32_t end = piece->plain.start;
        spelling found = {sl_char_next(w->markup->text, &end), sl_slice(w->markup->raw, piece->raw)};
        int known = 0;
        while (known < w->spelling_count && w->spellings[known].character != found.character)
            known++;
        if (end == piece->plain.end && known == w->spelling_count)
            w->spellings[w->spelling_count++] = found;
    }
}

bool sl_tags_within(const sl_markup *markup, sl_span sentence) {
    if (!sl_markup_has_tags(markup))
        return false;
    sl_piece_range extent = sl_extent_of(markup, sentence);
    for (int i = extent.first; i <= extent.last; i++) {
        const sl_markup_piece *piece = &markup->pieces[i];
        bool is_text =
            piece->kind == SL_PIECE_TEXT || piece->kind == SL_PIECE_SPACE ||
            (piece->kind == SL_PIECE_REFERENCE && !sl_is_space(sl_char_at(markup->text, piece->plain.start)));
        if (!is_text)
            return true;
    }
    return false;
}

static void find_neighbours(writer *w, sl_span sentence, sl_piece_range extent) {
    const sl_markup_piece *pieces = w->markup->pieces;
    if (extent.first > 0 && pieces[extent.first].plain.start >= sentence.start)
        w->previous = &pieces[extent.first - 1];
    if (extent.last + 1 < w->markup->piece_count && pieces[extent.last].plain.end <= sentence.end)
        w->after_all = &pieces[extent.last + 1];
    w->notation = pieces[sl_markup_piece_at(w->markup, sentence.start)].notation;
}

static sl_status write_sentence(writer *w, sl_span sentence, const sl_alignment *alignment, sl_arena *scratch,
                                sl_error *error) {
    sl_piece_range extent = sl_extent_of(w->markup, sentence);
    if (sl_text_equal(w->target, w->source)) {
        write_copy(w, extent, sentence);
        return SL_OK;
    }
    if (!w->target.length && w->markup->has_blocks) { /* a block without text might be none at all */
        for (int i = extent.first; i <= extent.last; i++)
            if (w->markup->pieces[i].kind == SL_PIECE_TEXT)
                sl_piece_put_part(w->markup, i, sentence, w->out);
            else
                sl_piece_put(w->markup, i, w->out);
        return SL_OK;
    }
    find_neighbours(w, sentence, extent);
    learn_spellings(w, extent);
    if (sl_tags_within(w->markup, sentence)) {
        sl_placement placement;
        SL_TRY(sl_placement_create(w->markup, sentence, w->target, alignment, scratch, &placement, error));
        w->replacement = placement.replacements;
        w->replacements_end = placement.replacements + placement.replacement_count;
        w->marks_end = placement.marks + placement.mark_count;
        for (w->mark = placement.marks; w->mark < w->marks_end;) {
            write_until(w, w->mark->at.start);
            if (w->markup->pieces[w->mark->pieces.last].kind == SL_PIECE_OPEN) /* it starts with a word */
                write_until(w, sl_skip_set(w->target, w->written, " "));
            write_pieces(w, w->mark++);
        }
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
    writer w = {.markup = markup,
                .out = &out,
                .source = sl_slice(markup->text, sentence),
                .target = target,
                .starts = tagged->starts,
                .ends = tagged->ends};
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
