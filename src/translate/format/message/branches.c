#include "translate/format/message/branches.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/sentences.h"
#include "text/unicode.h"
#include "translate/format/message/accelerators.h"
#include "translate/format/message/label.h"
#include "translate/format/message/plurals.h"
#include "translate/format/message/put.h"

#include <stdio.h>

enum {
    MOST_CHOICES = 16,   /* in one sentence */
    MOST_READINGS = 256, /* of one sentence */
    MOST_RUNS = 2 * MOST_CHOICES + 1,
    MOST_GROWTH = 1 << 20, /* bytes of plain text, beyond the message's own length */
    OTHER = SL_PLURAL_FORMS - 1
};

/* A branch that has been chosen. */
typedef struct choice {
    int argument;
    int sample; /* the number that stands for # in it; -1 in a select */
    bool has_offset;
} choice;

/* Text and simple arguments, up to a plural or select or to the end of their branch. */
typedef struct run {
    sl_span raw;
    int part;            /* its first */
    const choice *owner; /* NULL at the top */
} run;

/* What is still to be read after a branch. */
typedef struct rest {
    run from;
    const struct rest *next;
} rest;

typedef struct {
    sl_builder *builder;
    sl_text raw;
    const sl_part *parts;
    sl_span run;          /* the one that is being added */
    sl_typed_finds finds; /* in it */
    sl_plural_forms source, target, ordinals;
    run runs[MOST_RUNS]; /* the reading so far */
    int readings;
    bool is_too_large;
} adder;

static bool has_branches(sl_part_kind kind) {
    return kind >= SL_PART_PLURAL && kind <= SL_PART_SELECT;
}

static sl_text name_of(const adder *a, int argument) {
    return sl_slice(a->raw, a->parts[argument + 1].span);
}

static const char *spell(adder *a, const char *text) {
    a->builder->failed |= !text;
    return text;
}

/* The model reads a number of the right form, and so chooses the words that go with it. */
static void add_sample(adder *a, sl_span raw, const choice *owner, bool is_renamed) {
    sl_builder *builder = a->builder;
    int opener = builder->markup->piece_count;
    sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_OPEN, (sl_span){raw.start, raw.start});
    piece->frozen = true;
    piece->role = SL_ROLE_SAMPLE;
    piece = sl_build_piece(builder, SL_PIECE_REFERENCE, raw);
    sl_text name = name_of(a, owner->argument);
    if (is_renamed) /* # would now count the inner plural */
        piece->spelled =
            spell(a, sl_arena_printf(builder->arena, "{%.*s, number}", (int)name.length, name.bytes));
    char digits[16];
    sl_build_plain(builder, piece,
                   (sl_text){digits, (size_t)snprintf(digits, sizeof digits, "%d", owner->sample)});
    sl_build_close(builder, opener, SL_PIECE_CLOSE, (sl_span){raw.end, raw.end});
}

/* Text that was in quotes, or that needs them in its new branch. */
static void add_literal(adder *a, sl_span raw, sl_text inside, bool in_plural) {
    sl_builder *builder = a->builder;
    sl_markup_piece *piece = sl_build_piece(builder, SL_PIECE_REFERENCE, raw);
    /* A quotation begins only at a character that is special in this branch. */
    int lead = 0, length = (int)inside.length;
    while (lead < length && !sl_is_one_of(inside.bytes[lead], in_plural ? "{}#" : "{}"))
        lead++;
    const char *quote = lead < length ? "'" : "";
    piece->spelled = spell(a, sl_arena_printf(builder->arena, "%.*s%s%.*s%s", lead, inside.bytes, quote,
                                              length - lead, inside.bytes + lead, quote));
    builder->markup->rearranged |=
        (lead && *quote) || inside.length + 2 * strlen(quote) != (size_t)(raw.end - raw.start);
    for (size_t at = 0; at < inside.length; at++) {
        sl_build_plain(builder, piece, (sl_text){inside.bytes + at, 1});
        at += inside.bytes[at] == '\'';
    }
}

/* A quotation or a doubled apostrophe, from the part for an apostrophe that is not shown. Nothing before
 * `done` belongs to it. */
static sl_span quotation_at(const adder *a, const sl_part *part, int32_t done) {
    int32_t at = part->span.start, end = at + 1, length = (int32_t)a->raw.length;
    if (at > done && a->raw.bytes[at - 1] == '\'')
        return (sl_span){at - 1, end};
    while (end < length && (a->raw.bytes[end] != '\'' || sl_starts_with(a->raw, end, "''")))
        end += 1 + (a->raw.bytes[end] == '\'');
    return (sl_span){at, SL_MIN(end + 1, length)};
}

static sl_span span_of(const adder *a, const sl_part *part, int32_t done) {
    return part->kind == SL_PART_QUOTE ? quotation_at(a, part, done)
                                       : (sl_span){part->span.start, a->parts[part->end].span.end};
}

static void add_apostrophe(adder *a, sl_span raw) {
    sl_markup_piece *piece = sl_build_piece(a->builder, SL_PIECE_REFERENCE, raw);
    piece->spelled = "''";
    a->builder->markup->rearranged |= raw.end - raw.start == 1;
    sl_build_plain(a->builder, piece, SL_TEXT("'"));
}

static void add_quotation(adder *a, sl_span raw, bool in_plural) {
    sl_text text = sl_slice(a->raw, raw);
    if (sl_text_equal(text, SL_TEXT("''"))) {
        add_apostrophe(a, raw);
        return;
    }
    size_t closers = 0; /* at the very end of a message it need not be closed */
    while (text.bytes[text.length - 1 - closers] == '\'')
        closers++;
    add_literal(a, raw, (sl_text){text.bytes + 1, text.length - 1 - closers % 2}, in_plural);
}

/* A lone apostrophe is text only until a brace, a # or another apostrophe comes to stand beside it. */
static bool is_exposed_apostrophe(const adder *a, int32_t at) {
    return a->raw.bytes[at] == '\'' &&
           (at == a->run.start || at + 1 == a->run.end || sl_is_one_of(a->raw.bytes[at - 1], "#}'") ||
            a->raw.bytes[at + 1] == '#');
}

static int32_t add_text(adder *a, sl_span raw, sl_span accelerator, bool in_plural) {
    for (int32_t at = raw.start; at < raw.end; at++) {
        bool is_apostrophe = is_exposed_apostrophe(a, at);
        if (at < raw.start || !(is_apostrophe || sl_is_one_of(a->raw.bytes[at], in_plural ? "#}" : "}")))
            continue;
        raw.start = sl_label_add(a->builder, a->finds, accelerator, (sl_span){raw.start, at});
        if (raw.start > at)
            continue;
        raw.start = at + 1;
        if (is_apostrophe) {
            add_apostrophe(a, (sl_span){at, at + 1});
            continue;
        }
        /* Two quotations side by side would read as one, with an apostrophe between. */
        raw.start = sl_skip_set(sl_slice(a->raw, (sl_span){0, raw.end}), at, in_plural ? "#}" : "}");
        add_literal(a, (sl_span){at, raw.start}, sl_slice(a->raw, (sl_span){at, raw.start}), in_plural);
    }
    return raw.start < raw.end ? sl_label_add(a->builder, a->finds, accelerator, raw) : raw.start;
}

/* {count} and {count, number} say what # does. */
static bool repeats_count(const adder *a, int argument, const choice *owner) {
    return owner && owner->sample >= 0 && a->parts[argument].end <= argument + 3 &&
           sl_text_equal(name_of(a, argument), name_of(a, owner->argument));
}

static void add_run(adder *a, run r, const choice *innermost, sl_span accelerator) {
    bool in_plural = innermost && innermost->sample >= 0;
    /* A typed link could not have the quotes that such a character needs in its new branch. */
    sl_text text = sl_slice(a->builder->scanned, r.raw);
    bool is_exposed = r.owner != innermost &&
                      (memchr(text.bytes, '#', text.length) || memchr(text.bytes, '}', text.length));
    a->run = r.raw;
    a->finds = is_exposed ? (sl_typed_finds){0} : sl_typed_scan(a->builder, r.raw);
    int32_t done = r.raw.start;
    for (int i = r.part; a->parts[i].span.start < r.raw.end; i = a->parts[i].end + 1) {
        const sl_part *part = &a->parts[i];
        if (part->span.start < done || part->kind == SL_PART_OTHER)
            continue;
        sl_span span = span_of(a, part, done);
        if ((done = add_text(a, (sl_span){done, span.start}, accelerator, in_plural)) > span.start)
            continue;
        done = span.end;
        if (part->kind == SL_PART_QUOTE) {
            add_quotation(a, span, in_plural);
        } else if (r.owner && (part->kind == SL_PART_COUNT || repeats_count(a, i, r.owner))) {
            add_sample(a, span, r.owner, part->kind == SL_PART_COUNT && r.owner != innermost);
        } else {
            sl_build_kept(a->builder, span, span, SL_ROLE_NONE);
        }
    }
    add_text(a, (sl_span){done, r.raw.end}, accelerator, in_plural);
}

static void add_reading(adder *a, int first, int count, const choice *innermost) {
    sl_builder *builder = a->builder;
    builder->notation = sl_pattern_notation(innermost && innermost->sample >= 0);
    sl_span accelerator = SL_NO_SPAN;
    for (int i = first; i < count; i++) {
        if (accelerator.start < 0)
            accelerator = sl_accelerator_find(builder, a->runs[i].raw);
        add_run(a, a->runs[i], innermost, accelerator);
    }
    a->is_too_large |= ++a->readings > MOST_READINGS || builder->plain.length > a->raw.length + MOST_GROWTH;
}

static sl_markup_piece *add_syntax(adder *a, sl_span raw) {
    sl_markup_piece *piece = sl_build_piece(a->builder, SL_PIECE_POINT, raw);
    sl_build_edge(a->builder, piece);
    return piece;
}

static int sample_for(const adder *a, int argument, int selector, double offset) {
    if (a->parts[argument].kind == SL_PART_SELECT)
        return -1;
    if (a->parts[selector + 1].kind == SL_PART_NUMBER) {
        double number = a->parts[selector + 1].value - offset;
        return number >= 0 && number < 1e9 ? (int)number : 0;
    }
    int form = sl_plural_form_find(sl_slice(a->raw, a->parts[selector].span));
    form = form < 0 ? OTHER : form;
    int sample = a->parts[argument].kind == SL_PART_ORDINAL ? a->ordinals.samples[form]
                 : a->target.samples[form] >= 0             ? a->target.samples[form]
                                                            : a->source.samples[form];
    return sample >= 0 ? sample : form;
}

typedef struct {
    int first, count; /* of the runs: those that the next reading starts with */
    const choice *innermost;
} progress;

static void add_from(adder *a, progress so_far, run from, const rest *after);

/* `opening` is the syntax before the branch, and `form` names another that is to stand in its selector. */
static void add_branch(adder *a, progress so_far, const choice *chosen, int branch, sl_span opening, int form,
                       const rest *after) {
    sl_markup_piece *piece = add_syntax(a, opening);
    if (form >= 0)
        piece->spelled = spell(a, sl_arena_printf(a->builder->arena, " %s {", sl_plural_form_names[form]));
    const sl_part *start = &a->parts[branch], *end = &a->parts[start->end];
    so_far.innermost = chosen;
    add_from(a, so_far, (run){{start->span.end, end->span.start}, branch + 1, chosen}, after);
    add_syntax(a, end->span);
}

/* Those that the target language has, and that the source had no need of. */
static unsigned missing_forms(const adder *a, int argument) {
    unsigned forms = 0;
    for (int form = 0; form < OTHER && a->parts[argument].kind == SL_PART_PLURAL; form++)
        forms |= (unsigned)(a->target.samples[form] >= 0 && a->source.samples[form] < 0) << form;
    for (int i = argument + 1; i < a->parts[argument].end; i = a->parts[i].end + 1) {
        int form = a->parts[i].kind == SL_PART_SELECTOR
                       ? sl_plural_form_find(sl_slice(a->raw, a->parts[i].span))
                       : -1;
        forms &= form < 0 ? ~0u : ~(1u << form);
    }
    return a->builder->options.whole ? forms : 0;
}

static void add_choice(adder *a, progress so_far, int argument, const rest *after) {
    const sl_part *parts = a->parts;
    int i = argument + 2;
    double offset = parts[i].kind == SL_PART_NUMBER ? parts[i++].value : 0;
    int32_t done = sl_skip_back(a->raw, parts[i].span.start, sl_is_space);
    add_syntax(a, (sl_span){parts[argument].span.start, done});
    unsigned missing = missing_forms(a, argument);
    while (i < parts[argument].end && !a->is_too_large && !a->builder->failed) {
        int branch = i + 1 + (parts[i + 1].kind == SL_PART_NUMBER);
        sl_span opening = {done, parts[branch].span.end};
        for (int form = 0; sl_plural_form_find(sl_slice(a->raw, parts[i].span)) == OTHER && missing; form++) {
            choice added = {argument, a->target.samples[form], offset != 0};
            if (missing & 1u << form) {
                a->builder->markup->rearranged = true;
                add_branch(a, so_far, &added, branch, opening, form, after);
            }
            missing &= ~(1u << form);
        }
        choice chosen = {argument, sample_for(a, argument, i, offset), offset != 0};
        add_branch(a, so_far, &chosen, branch, opening, -1, after);
        done = parts[parts[branch].end].span.end;
        i = parts[branch].end + 1;
    }
    add_syntax(a, (sl_span){done, parts[parts[argument].end].span.end});
}

/* With an offset, # has no other spelling, so it cannot move into another plural or select. */
static bool is_pinned(const adder *a, run r) {
    for (int i = r.part; r.owner && r.owner->has_offset && a->parts[i].span.start < r.raw.end;
         i = a->parts[i].end + 1)
        if (a->parts[i].kind == SL_PART_COUNT)
            return true;
    return false;
}

static void add_from(adder *a, progress so_far, run from, const rest *after) {
    int i = from.part;
    while (a->parts[i].span.start < from.raw.end && !has_branches(a->parts[i].kind))
        i = a->parts[i].end + 1;
    a->is_too_large |= so_far.count == MOST_RUNS;
    if (a->is_too_large || a->builder->failed)
        return;
    bool chooses = a->parts[i].span.start < from.raw.end;
    run text = {{from.raw.start, chooses ? a->parts[i].span.start : from.raw.end}, from.part, from.owner};
    a->runs[so_far.count++] = text;
    if (!chooses) {
        if (after)
            add_from(a, so_far, after->from, after->next);
        else
            add_reading(a, so_far.first, so_far.count, so_far.innermost);
        return;
    }
    int last = a->parts[i].end;
    rest behind = {{{a->parts[last].span.end, from.raw.end}, last + 1, from.owner}, after};
    bool stays = is_pinned(a, behind.from);
    for (int k = so_far.first; k < so_far.count; k++)
        stays |= is_pinned(a, a->runs[k]);
    if (stays) {
        add_reading(a, so_far.first, so_far.count, so_far.innermost);
        so_far.first = so_far.count;
    }
    for (int k = so_far.first; k < so_far.count; k++)
        a->builder->markup->rearranged |= a->runs[k].raw.start < a->runs[k].raw.end;
    a->builder->markup->rearranged |= behind.from.raw.start < behind.from.raw.end;
    add_choice(a, so_far, i, stays ? NULL : &behind);
    if (stays)
        add_from(a, so_far, behind.from, after);
}

/* Arguments and quotations become words, so that no sentence or typed markup begins or ends inside one. With
 * `whole` so do plurals and selects, which then end as their last branch does. */
static void blank_parts(const adder *a, char *copy, bool whole) {
    int32_t done = 0;
    for (const sl_part *part = a->parts + 1; part < a->parts + a->parts[0].end; part++) {
        bool chooses = has_branches(part->kind);
        if (part->span.start < done || !(part->kind == SL_PART_QUOTE || part->kind == SL_PART_COUNT ||
                                         part->kind == SL_PART_ARGUMENT || (chooses && whole)))
            continue;
        sl_span span = span_of(a, part, done);
        memset(copy + span.start, 'X', (size_t)(span.end - span.start));
        if (chooses && sl_is_one_of(a->raw.bytes[a->parts[part->end - 1].span.start - 1], ".!?"))
            copy[span.end - 1] = '!';
        done = span.end;
    }
}

static void add_sentences(adder *a, sl_spans sentences) {
    int part = 1;
    int32_t done = 0;
    for (int i = 0; i < sentences.count && !a->is_too_large; i++) {
        sl_span sentence = sentences.spans[i];
        add_syntax(a, (sl_span){done, sentence.start});
        while (part < a->parts[0].end && a->parts[part].span.start < sentence.start)
            part = a->parts[part].end + 1;
        a->readings = 0;
        add_from(a, (progress){0}, (run){sentence, part, NULL}, NULL);
        done = sentence.end;
    }
    add_syntax(a, (sl_span){done, (int32_t)a->raw.length});
}

sl_status sl_branches_add(sl_builder *builder, const sl_pattern *pattern, sl_error *error) {
    adder a = {.builder = builder, .raw = builder->markup->raw, .parts = pattern->parts};
    const sl_strip_options *options = &builder->options;
    char *words = sl_builder_copy_raw(builder), *runs = sl_builder_copy_raw(builder);
    if (!words || !runs || !sl_plural_forms_of(options->source_lang, false, &a.source) ||
        !sl_plural_forms_of(options->target_lang, false, &a.target) ||
        !sl_plural_forms_of(options->source_lang, true, &a.ordinals))
        return sl_no_memory(error);
    blank_parts(&a, words, true);
    blank_parts(&a, runs, false);
    sl_splitter splitter = {.text = {words, a.raw.length}, .language = options->source_lang};
    sl_spans sentences = {0};
    if (!sl_split_sentences(&splitter, sl_whole(a.raw), INT32_MAX, &builder->scratch, &sentences))
        return sl_no_memory(error);
    builder->markup->has_blocks = true;
    add_sentences(&a, sentences);
    if (a.is_too_large)
        return sl_fail(
            error, SL_TOO_LARGE,
            "text has a sentence with more than the limit of %d plurals and selects, of %d ways to "
            "read it, or of %d bytes in them all; split it into several messages",
            MOST_CHOICES, MOST_READINGS, MOST_GROWTH);
    return SL_OK;
}
