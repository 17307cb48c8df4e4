/* From the caller's texts to sentences that fit the model. */
#include "base/numbers.h"
#include "base/status.h"
#include "text/normalise.h"
#include "text/sentences.h"
#include "text/unicode.h"
#include "translate/document/parts.h"
#include "translate/document/shared.h"
#include "translate/guards/direction.h"
#include "translate/guards/keep.h"
#include "translate/guards/patterns.h"

enum {
    LONGEST_SENTENCE = 128, /* tokens; models that were trained on sentences drop clauses from longer ones */
    PIECE_TOKENS = 48,
    SHORTEST_HALVED = 24, /* tokens; a shorter sentence would lose more by a cut than it gains */
    USUAL_TOKEN = 4,
};

static sl_spacing spacing_for(const sl_document *document) {
    if (document->split == SL_SPLIT_PARAGRAPHS)
        return SL_SPACES_IN_PARAGRAPHS;
    if (!document->options.guards || !document->translates)
        return SL_SPACES_KEPT;
    return document->split == SL_SPLIT_NONE ? SL_SPACES_IN_ONE_LINE : SL_SPACES_IN_LINES;
}

static sl_status find_carried(sl_document *document, sl_input *input, sl_side_name side, sl_error *error) {
    sl_carried_list *list = &input->masker.carried;
    for (int i = 0; i < input->markup.kept_count; i++) {
        sl_span span = sl_trim(input->normal.text, sl_rewrite_forward(&input->normal, input->markup.kept[i]));
        if (span.start == span.end ||
            input->markup.pieces[input->markup.kept_openers[i]].role == SL_ROLE_SAMPLE)
            continue;
        /* A placeholder may stand for a number, and so has a stand-in of its own kind. */
        sl_carried item =
            sl_placeholder_at((sl_text){input->normal.text.bytes, (size_t)span.end}, span.start);
        if (item.span.end != span.end || item.kind != SL_CARRY_PLACEHOLDER || item.nested)
            item = (sl_carried){.span = span, .kind = SL_CARRY_NAME};
        if (!sl_carried_add(list, &document->arena, item))
            return sl_no_memory(error);
    }
    if (!sl_keep_find(document->options.shared.keep[side], input->normal.text, &document->arena, list))
        return sl_no_memory(error);
    if (document->options.guards && !sl_carried_add_patterns(list, &document->arena, input->normal.text))
        return sl_no_memory(error);
    if (document->options.guards && !sl_carried_add_isolated(list, &document->arena, &input->normal))
        return sl_no_memory(error);
    sl_carried_sort(list);
    return SL_OK;
}

static sl_status read_input(sl_document *document, sl_side_name side, sl_format format, sl_input *input,
                            sl_error *error) {
    const sl_document_options *options = &document->options;
    if (input->raw.length > INT32_MAX / 16)
        return sl_fail(error, SL_TOO_LARGE, "%s is longer than %d bytes; send it in parts", input->field,
                       INT32_MAX / 16);
    if (!sl_is_utf8(input->raw))
        return sl_fail(error, SL_INVALID, "%s is not valid UTF-8", input->field);
    SL_TRY(sl_format_strip(sl_document_strip_options(document, side, format, input->raw), input->raw,
                           &document->arena, &input->markup, error));
    sl_normal_form form = options->shared.forms[side];
    form.characters = options->guards;
    form.spacing = spacing_for(document);
    form.language = side == SL_SOURCE ? options->frame.source_lang : options->frame.target_lang;
    form.vocabulary = options->model->tokenizers[side];
    if (!sl_normalise(input->markup.text, form, &document->arena, &input->normal) ||
        !sl_ruler_create(input->raw, options->request->offsets, 0, &document->arena, &input->ruler))
        return sl_no_memory(error);
    sl_tokenizer *const *tokenizers = options->model->tokenizers;
    input->masker = (sl_masker){
        .vocabulary = {tokenizers[side], tokenizers[!side], options->budget,
                       side == SL_SOURCE ? options->frame.source_lang : options->frame.target_lang},
        .normal = &input->normal,
        .spelling = options->guards,
        .is_source = side == SL_SOURCE,
        .glossary = side == SL_SOURCE ? &options->shared.glossary : NULL,
        .may_hide_terms = !document->is_forced};
    return find_carried(document, input, side, error);
}

/* The bare model reads even the spaces around a text. */
static sl_span readable(const sl_document *document, const sl_input *input) {
    sl_text text = input->normal.text;
    return document->options.guards ? sl_trim(text, sl_whole(text)) : sl_whole(text);
}

/* Bytes that the model will have to read. */
static int64_t uncarried_length(const sl_input *input, sl_span span) {
    sl_carried_list carried = sl_carried_within(input->masker.carried, span);
    int64_t length = span.end - span.start;
    for (int i = 0; i < carried.count; i++)
        length -= SL_MAX(SL_MIN(carried.items[i].span.end, span.end) -
                             SL_MAX(carried.items[i].span.start, span.start) - 2,
                         0);
    return length;
}

static sl_status refuse_unread(const sl_input *input, int limit, sl_error *error) {
    return sl_fail(
        error, SL_TOO_LARGE,
        "%s has %zu bytes, far more than the limit of %d tokens in one sequence; shorten it, or let "
        "SL_TRANSLATE split it",
        input->field, input->raw.length, limit);
}

/* Ids stand for the text that they spell, which no guard touches. */
static sl_status spell_source_ids(sl_document *document, sl_error *error) {
    sl_ints ids = document->item->source_ids;
    const sl_model *model = document->options.model;
    if (ids.count > document->source_limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "source_ids has %d tokens, and the limit is %d in one sequence; shorten it", ids.count,
                       document->source_limit);
    for (int i = 0; i < ids.count; i++)
        if (ids.values[i] < 0 || ids.values[i] >= model->source_vocabulary)
            return sl_fail(error, SL_INVALID, "source_ids[%d] is %d; the model's ids run from 0 to %d", i,
                           ids.values[i], model->source_vocabulary - 1);
    document->options.guards = false;
    memset(document->options.shared.keep, 0, sizeof document->options.shared.keep);
    document->given =
        (sl_tokens){ids.count, (int32_t *)ids.values, SL_NEW(&document->arena, sl_span, ids.count)};
    if (!document->given.spans)
        return sl_no_memory(error);
    return sl_tokenizer_decode(model->tokenizers[SL_SOURCE], ids.values, ids.count, &document->arena,
                               &document->source.raw, document->given.spans, error);
}

/* Ids replay a translation, so their source is read as a translation's is. */
static bool may_adapt(const sl_document *document) {
    const sl_item *item = document->item;
    bool is_free = !item->target.bytes && !item->prefix.bytes && !item->prefix_ids.values;
    return document->options.guards && document->translates &&
           (is_free || sl_task_shows_positions(document->options.request->task));
}

sl_status sl_document_read_inputs(sl_document *document, sl_error *error) {
    const sl_item *item = document->item;
    const sl_request *request = document->options.request;
    document->source = (sl_input){.field = "text", .raw = item->text.bytes ? item->text : SL_TEXT("")};
    if (item->source_ids.values)
        SL_TRY(spell_source_ids(document, error));
    SL_TRY(read_input(document, SL_SOURCE, request->format, &document->source, error));
    document->source.masker.may_adapt = may_adapt(document);
    /* Only a whole translation can be run again, should the model alter a name. */
    document->source.masker.reads_kept = document->source.masker.may_adapt && request->task == SL_TRANSLATE &&
                                         !request->max_tokens && !item->prefix.bytes &&
                                         !item->prefix_ids.values && !document->options.samples;
    if (!item->target.bytes && !item->prefix.bytes)
        return SL_OK;
    sl_input *forced = &document->forced;
    *forced = item->target.bytes ? (sl_input){.field = "target", .raw = item->target}
                                 : (sl_input){.field = "prefix", .raw = item->prefix};
    SL_TRY(read_input(document, SL_TARGET, item->target.bytes ? request->format : SL_FORMAT_TEXT, forced,
                      error));
    document->forced_span = readable(document, forced);
    if (uncarried_length(forced, document->forced_span) > (int64_t)SL_LONGEST_TOKEN * document->target_limit)
        return refuse_unread(forced, document->target_limit, error);
    return SL_OK;
}

static sl_status refuse_sentences(const sl_document *document, sl_error *error) {
    return sl_fail(error, SL_TOO_LARGE,
                   "text has more than the limit of %lld sentences (limits.sentences); send it in parts",
                   (long long)document->options.limits->sentences);
}

/* What the model does not read still costs a word and a link each in the reply, so it counts as tokens. */
static int64_t count_tokens(const sl_document *document, const sl_segment *segment) {
    const sl_attempt *attempt = segment->next;
    int64_t words = 0;
    sl_text plain = sl_slice(document->source.normal.origin, segment->plain);
    bool hides_words = !attempt->source.count || attempt->mask.count || attempt->mask.lead.length ||
                       attempt->mask.tail.length;
    UChar32 before = ' ';
    for (int32_t at = 0; hides_words && at < (int32_t)plain.length;) {
        UChar32 c = sl_char_next(plain, &at);
        words += !sl_is_space(c) && !(sl_is_in_word(c) && sl_is_in_word(before));
        before = c;
    }
    int padding = attempt->source.count ? document->options.shared.prompt_padding : 0;
    return SL_MAX(words, attempt->source.count + padding) + attempt->forced.count;
}

/* It stands once as the source, and each output has it as its text and as the words of two sides. */
static int64_t count_repeated_bytes(const sl_document *document, const sl_segment *segment) {
    sl_span raw = sl_markup_raw_span(&document->source.markup, segment->plain);
    int outputs = segment->settled ? 1 : SL_MAX(document->options.request->n_best, 1);
    return (int64_t)(raw.end - raw.start) * (1 + outputs * (sl_document_aligns(document) ? 3 : 1));
}

/* Takes over the segment's attempt. */
static sl_status keep_segment(sl_document *document, sl_segment segment, sl_error *error) {
    const sl_limits *limits = document->options.limits;
    sl_segment *segments = sl_grow(&document->arena, document->segments, document->count, sizeof segment);
    if (!segments) {
        sl_attempt_free(segment.next);
        return sl_no_memory(error);
    }
    segment.settled = !segment.next->plan.source.values;
    if (document->source.masker.may_adapt && document->may_cut &&
        (document->split != SL_SPLIT_NONE || segment.is_piece))
        segment.spare = segment.next->text_tokens / SHORTEST_HALVED;
    document->segments = segments;
    segments[document->count++] = segment;
    document->tokens += count_tokens(document, &segment);
    document->repeated_bytes += count_repeated_bytes(document, &segment);
    if (document->count > limits->sentences)
        return refuse_sentences(document, error);
    if (document->tokens > limits->request_tokens)
        return sl_fail(error, SL_TOO_LARGE,
                       "text has more than the limit of %lld tokens in a request (limits.request_tokens); "
                       "send it in parts",
                       (long long)limits->request_tokens);
    return SL_OK;
}

static bool is_no_stop(UChar32 c) {
    return !u_hasBinaryProperty(c, UCHAR_S_TERM);
}

/* What is carried, and terms such as "Yahoo! Mail" that hold a stop. */
static bool list_unsplit(const sl_input *source, sl_arena *arena, sl_carried_list *list) {
    sl_text text = source->normal.text;
    sl_carried_list carried = source->masker.carried;
    sl_matches terms;
    bool is_done = sl_glossary_match(source->masker.glossary, text, carried, arena, &terms);
    for (int i = 0; is_done && i < carried.count; i++)
        is_done = sl_carried_add(list, arena, carried.items[i]);
    for (int i = 0; is_done && i < terms.count; i++) {
        sl_text term = sl_slice(text, terms.items[i].span);
        if (sl_skip(term, 0, is_no_stop) < (int32_t)term.length - 1)
            is_done =
                sl_carried_add(list, arena, (sl_carried){.span = terms.items[i].span, .kind = SL_CARRY_TERM});
    }
    sl_carried_sort(list);
    return is_done;
}

static sl_status create_splitter(sl_document *document, sl_error *error) {
    sl_splitter *splitter = &document->splitter;
    *splitter =
        (sl_splitter){.text = document->source.normal.text, .language = document->options.frame.source_lang};
    sl_arena scratch = {.budget = document->options.budget};
    sl_carried_list unsplit = {0};
    bool is_done = list_unsplit(&document->source, &scratch, &unsplit);
    for (int i = 0; is_done && i < unsplit.count; i++) {
        sl_carried item = unsplit.items[i];
        is_done =
            sl_spans_add(&splitter->whole, &document->arena, item.span) &&
            (item.kind != SL_CARRY_ESCAPE || sl_spans_add(&splitter->escapes, &document->arena, item.span));
    }
    sl_arena_free(&scratch);
    return is_done ? SL_OK : sl_no_memory(error);
}

static bool is_dropped(UChar32 c) {
    return c != 0xfeff && c != 0x1b && !sl_is_space(c) && (sl_is_invisible(c) || c < ' ');
}

/* A mark that opens or closes a direction at a sentence's edge stays there, and the others go with those
 * inside it. */
static bool is_dropped_at_edge(UChar32 c) {
    return is_dropped(c) && (!sl_is_direction_mark(c) || u_charDirection(c) == U_LEFT_TO_RIGHT ||
                             u_charDirection(c) == U_RIGHT_TO_LEFT);
}

static bool is_carried_at(const sl_input *source, int32_t at) {
    return sl_carried_within(source->masker.carried, (sl_span){at, at + 1}).count;
}

/* Invisible characters that touch a sentence are its own. */
static sl_span with_dropped_edges(sl_text plain, sl_span span) {
    int32_t start = sl_skip_back(plain, span.start, is_dropped_at_edge);
    bool is_free = start == 0 || sl_is_space(sl_char_before(plain, start));
    return (sl_span){is_free ? start : span.start, sl_skip(plain, span.end, is_dropped_at_edge)};
}

static sl_segment segment_at(const sl_input *source, sl_span span, bool is_piece) {
    sl_text origin = source->normal.origin;
    sl_span plain = sl_trim(origin, sl_rewrite_back(&source->normal, span));
    sl_span marked = sl_with_direction_marks(origin, plain); /* a carried string takes its own along */
    if (source->masker.spelling && span.start < span.end)
        plain = (sl_span){is_carried_at(source, span.start) ? marked.start : plain.start,
                          is_carried_at(source, span.end - 1) ? marked.end : plain.end};
    if (source->masker.may_adapt && !source->markup.has_blocks)
        plain = with_dropped_edges(origin, plain);
    return (sl_segment){.span = span, .plain = plain, .is_piece = is_piece};
}

static sl_status start_half(sl_document *document, sl_span span, sl_segment *half, sl_error *error) {
    *half = segment_at(&document->source, sl_trim(document->source.normal.text, span), true);
    SL_TRY(sl_segment_start(document, half, error));
    half->settled = !half->next->plan.source.values;
    return SL_OK;
}

sl_status sl_segment_halve(sl_document *document, sl_segment *segment, bool *halved, sl_error *error) {
    const sl_splitter *splitter = &document->splitter;
    sl_span span = segment->span;
    int32_t cut =
        sl_split_clause(splitter, span, (int32_t)(uncarried_length(&document->source, span) * 2 / 3));
    if (segment->best->text_tokens < SHORTEST_HALVED || cut == span.end)
        return SL_OK;
    sl_segment first = {0}, *second = SL_NEW(&document->arena, sl_segment, 1);
    if (!second)
        return sl_no_memory(error);
    sl_status status = start_half(document, (sl_span){span.start, cut}, &first, error);
    if (status == SL_OK)
        status = start_half(document, (sl_span){cut, span.end}, second, error);
    *halved = status == SL_OK &&
              SL_MAX(first.next->source.count, second->next->source.count) <= document->source_limit;
    if (!*halved) {
        sl_segment_release(&first);
        sl_segment_release(second);
        return status;
    }
    second->rest = segment->rest;
    first.rest = second;
    first.spare = segment->spare;
    sl_segment_release(segment);
    *segment = first;
    return SL_OK;
}

static sl_status add_sentence(sl_document *document, sl_span span, bool is_piece, sl_error *error);

static sl_status add_pieces(sl_document *document, sl_span span, int64_t length, sl_error *error) {
    const sl_splitter *splitter = &document->splitter;
    for (sl_span rest = sl_trim(splitter->text, span); rest.start < rest.end;) {
        sl_span piece = rest;
        if (rest.end - rest.start > length || rest.start == span.start)
            piece.end = sl_split_clause(splitter, rest, (int32_t)length);
        if (piece.start == span.start && piece.end == span.end)
            return sl_fail(
                error, SL_TOO_LARGE,
                "text cannot be cut to fit the limit of %d tokens in one sequence beside its prompt",
                document->source_limit);
        SL_TRY(add_sentence(document, sl_trim(splitter->text, piece), true, error));
        rest = sl_trim(splitter->text, (sl_span){piece.end, rest.end});
    }
    return SL_OK;
}

/* The most tokens of its own that a sentence may have. Guards leave room for a longer translation. */
static int room_for(const sl_document *document, const sl_attempt *attempt) {
    int room = document->source_limit - (attempt->source.count - attempt->text_tokens);
    if (!document->options.guards || !document->translates || document->split == SL_SPLIT_NONE)
        return room;
    return SL_MIN(room, SL_MIN(LONGEST_SENTENCE, SL_MAX(document->target_limit * 2 / 3, 8)));
}

static sl_status add_sentence(sl_document *document, sl_span span, bool is_piece, sl_error *error) {
    const sl_input *source = &document->source;
    int64_t length = uncarried_length(source, span);
    int usual_piece = USUAL_TOKEN * SL_MIN(PIECE_TOKENS, document->source_limit);
    if (length > (int64_t)SL_LONGEST_TOKEN * document->source_limit && !document->given.count)
        return document->may_cut ? add_pieces(document, span, usual_piece, error)
                                 : refuse_unread(source, document->source_limit, error);
    sl_segment segment = segment_at(source, span, is_piece);
    sl_status status = sl_segment_start(document, &segment, error);
    int room = status == SL_OK ? room_for(document, segment.next) : 0;
    if (status == SL_OK && segment.next->text_tokens <= room)
        return keep_segment(document, segment, error);
    int tokens = status == SL_OK ? segment.next->text_tokens : 0,
        all = status == SL_OK ? segment.next->source.count : 0;
    sl_attempt_free(segment.next);
    if (status == SL_TOO_LARGE && document->may_cut) /* it has too many strings to carry */
        return add_pieces(document, span, usual_piece, error);
    SL_TRY(status);
    if (document->may_cut && room > 0)
        return add_pieces(document, span, length * SL_MIN(PIECE_TOKENS, SL_DIVIDE_UP(room, 2)) / tokens,
                          error);
    return sl_fail(
        error, SL_TOO_LARGE,
        "text has %d tokens with its prompt, and the limit is %d in one sequence; shorten it, or let "
        "SL_TRANSLATE split it",
        all, document->source_limit);
}

static sl_status find_sentences(sl_document *document, sl_error *error) {
    sl_spans *sentences = &document->found;
    const sl_input *source = &document->source;
    const sl_splitter *splitter = &document->splitter;
    int most = (int)SL_MIN(document->options.limits->sentences, INT32_MAX - 1) + 1;
    for (int i = 0; i < source->markup.block_count && sentences->count < most; i++) {
        sl_span block =
            sl_trim(splitter->text, sl_rewrite_forward(&source->normal, source->markup.blocks[i]));
        if (block.start < block.end &&
            !(document->split == SL_SPLIT_NONE
                  ? sl_spans_add(sentences, &document->arena, block)
                  : sl_split_sentences(splitter, block, most, &document->arena, sentences)))
            return sl_no_memory(error);
    }
    return sentences->count == most ? refuse_sentences(document, error) : SL_OK;
}

static bool is_one_sequence(const sl_document *document) {
    const sl_item *item = document->item;
    return document->options.request->task != SL_TRANSLATE || document->is_forced || item->prefix.bytes ||
           item->prefix_ids.values ||
           (document->split == SL_SPLIT_NONE && !document->options.guards &&
            !document->source.markup.has_blocks && document->source.markup.block_count == 1);
}

sl_status sl_document_split(sl_document *document, sl_error *error) {
    const sl_input *source = &document->source;
    SL_TRY(create_splitter(document, error));
    document->is_split = true;
    if (is_one_sequence(document)) {
        bool writes_tags = !document->is_forced && document->options.request->task != SL_TOKENIZE;
        if (writes_tags && source->markup.block_count != 1)
            return sl_fail(error, SL_INVALID,
                           "text has %d blocks of %s but is to be one sequence; send one block",
                           source->markup.block_count, source->markup.name);
        return add_sentence(document, readable(document, source), false, error);
    }
    return find_sentences(document, error);
}

sl_status sl_document_take_sentence(sl_document *document, sl_error *error) {
    return add_sentence(document, document->found.spans[document->taken++], false, error);
}
