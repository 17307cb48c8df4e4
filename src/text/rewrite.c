#include "text/rewrite.h"

#include "base/numbers.h"
#include "text/spans.h"

void sl_rewriter_replace(sl_rewriter *writer, sl_span stretch, sl_text with) {
    sl_buffer_append(&writer->text, writer->origin.bytes + writer->done,
                     (size_t)(stretch.start - writer->done));
    sl_span to = {(int32_t)writer->text.length, (int32_t)writer->text.length};
    sl_buffer_append(&writer->from, &stretch, sizeof stretch);
    sl_buffer_append(&writer->to, &to, sizeof to);
    writer->done = stretch.end;
    sl_rewriter_extend(writer, with);
}

void sl_rewriter_extend(sl_rewriter *writer, sl_text with) {
    if (with.length && sl_buffer_append(&writer->text, with.bytes, with.length) && !writer->to.failed)
        ((sl_span *)(writer->to.bytes + writer->to.length))[-1].end = (int32_t)writer->text.length;
}

static void *settle(sl_buffer *buffer, sl_arena *arena) {
    void *copy = buffer->failed ? NULL : sl_arena_copy(arena, buffer->bytes, buffer->length);
    sl_buffer_free(buffer);
    return copy;
}

bool sl_rewriter_finish(sl_rewriter *writer, sl_arena *arena, sl_rewrite *rewrite) {
    *rewrite = sl_unchanged(writer->origin);
    if (!writer->from.length && !writer->from.failed)
        return true;
    sl_buffer_append(&writer->text, writer->origin.bytes + writer->done,
                     writer->origin.length - (size_t)writer->done);
    rewrite->count = (int)(writer->from.length / sizeof(sl_span));
    rewrite->text.length = writer->text.length;
    rewrite->text.bytes = settle(&writer->text, arena);
    rewrite->from = settle(&writer->from, arena);
    rewrite->to = settle(&writer->to, arena);
    return rewrite->text.bytes && rewrite->from && rewrite->to;
}

/* How far the text between replacements `next - 1` and `next` has moved. */
static int32_t drift(const sl_span *here, const sl_span *there, int next) {
    return next ? there[next - 1].end - here[next - 1].end : 0;
}

static sl_span map(const sl_span *here, const sl_span *there, int count, sl_span span) {
    if (span.start < 0)
        return span;
    int first = sl_spans_after(here, count, span.start), last = sl_spans_after(here, count, span.end - 1);
    bool starts_inside = first < count && here[first].start <= span.start;
    bool ends_inside = last < count && here[last].start < span.end;
    int32_t start = starts_inside ? there[first].start : span.start + drift(here, there, first);
    int32_t end = ends_inside ? there[last].end : span.end + drift(here, there, last);
    return (sl_span){start, span.start == span.end ? start : SL_MAX(start, end)};
}

sl_span sl_rewrite_back(const sl_rewrite *rewrite, sl_span in_text) {
    return map(rewrite->to, rewrite->from, rewrite->count, in_text);
}

sl_span sl_rewrite_forward(const sl_rewrite *rewrite, sl_span in_origin) {
    return map(rewrite->from, rewrite->to, rewrite->count, in_origin);
}
