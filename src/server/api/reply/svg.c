/* Panels in a grid, above a colour scale. Source labels run along the top of each, target labels down
 * its left side. */
#include "server/api/reply/svg.h"

#include "base/numbers.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* In pixels, but for the first. */
enum {
    LABEL_COLUMNS = 24,
    COLUMN_WIDTH = 7, /* of the monospace font */
    CELL = 18,
    PADDING = 6,
    MARGIN = 16,
    TITLE_HEIGHT = 22,
    LEGEND_HEIGHT = 40,
    LEAST_WIDTH = 130, /* holds a title */
    LEGEND_WIDTH = 390,
};

/* The most that each part takes once written. */
enum {
    FRAME_BYTES = 2048,
    PANEL_BYTES = 512,
    LABEL_BYTES = 64 + LABEL_COLUMNS * sizeof "&#x2400;",
    MARK_BYTES = 96,        /* a cell or a link */
    LARGE_VALUE_BYTES = 40, /* more, where a cell may be far above 1 */
};

/* The labels along one side. */
typedef struct {
    const sl_word *words;
    const char *const *tokens; /* without `words` */
    int count;
} labels;

typedef struct {
    labels source, target;
    const float *values;   /* [target][source]; with neither this nor `steps`, the words were copied */
    sl_step *const *steps; /* whose weights under the head at `index` are the rows */
    int index;
    float darkest; /* the value that has the full colour */
    const sl_link *links;
    int link_count;
    char title[80];
    int left, top; /* room for the labels and the title */
} panel;

static sl_text label_of(const labels *side, int index) {
    return side->words ? side->words[index].plain
                       : (sl_text){side->tokens[index], strlen(side->tokens[index])};
}

static UChar32 next_character(sl_text text, int32_t *at) {
    UChar32 c;
    U8_NEXT_OR_FFFD(text.bytes, *at, (int32_t)text.length, c);
    return c;
}

static int columns_of(UChar32 c) {
    int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

/* The part of a label that is shown, and how many columns that takes, with any ellipsis. */
static sl_text shorten(sl_text label, int *columns) {
    int32_t at = 0;
    for (*columns = 0; (size_t)at < label.length && *columns < LABEL_COLUMNS;)
        *columns += columns_of(next_character(label, &at));
    *columns += (size_t)at < label.length;
    return (sl_text){label.bytes, (size_t)at};
}

static int label_room(const labels *side) {
    int most = 0;
    for (int i = 0, columns; i < side->count; i++) {
        shorten(label_of(side, i), &columns);
        most = SL_MAX(most, columns);
    }
    return most * COLUMN_WIDTH + PADDING;
}

static const sl_explanation *explanation_of(const sl_sentence *sentences, int count) {
    return count == 1 ? sentences->explanation : NULL;
}

static int panel_count(const sl_sentence *sentences, int count) {
    if (explanation_of(sentences, count))
        return sentences->explanation->contrast.token ? 3 : 2;
    return count == 1 && sentences->steps ? sentences->layers.count * sentences->heads.count : count;
}

static labels tokens_of(const sl_side *side) {
    return (labels){.tokens = side->tokens, .count = side->count};
}

static panel head_panel(const sl_sentence *sentence, int index) {
    panel p = {tokens_of(&sentence->source), tokens_of(&sentence->best.target), .steps = sentence->steps,
               .index = index, .darkest = 1};
    snprintf(p.title, sizeof p.title, "layer %d, head %d",
             sentence->layers.values[index / sentence->heads.count],
             sentence->heads.values[index % sentence->heads.count]);
    return p;
}

static panel alignment_panel(const sl_sentence *sentence, int index) {
    const sl_alignment *words = sentence->best.alignment ? sentence->best.alignment : &(sl_alignment){0};
    panel p = {{.words = words->source_words, .count = words->source_word_count},
               {.words = words->target_words, .count = words->target_word_count},
               words->word_matrix.values,
               .darkest = 1,
               .links = words->links,
               .link_count = words->link_count};
    snprintf(p.title, sizeof p.title, "sentence %d", index + 1);
    return p;
}

/* By word, by token, and for the contrast. Attributions have no fixed range, so each panel states its own. */
static panel explanation_panel(const sl_sentence *sentence, int index) {
    static const char *const subjects[] = {"by word", "by token", "against the contrast"};
    const sl_explanation *why = sentence->explanation;
    panel p = {tokens_of(&sentence->source), tokens_of(&sentence->best.target),
               .values = why->tensors[SL_SOURCE_ATTRIBUTION].values};
    if (index == 0) {
        p.source = (labels){.words = why->source_words, .count = why->source_word_count};
        p.target = (labels){.words = why->target_words, .count = why->target_word_count};
        p.values = why->tensors[SL_WORD_ATTRIBUTION].values;
    } else if (index == 2) {
        p.target = (labels){.tokens = p.target.tokens + why->contrast_step, .count = 1};
        p.values = why->tensors[SL_CONTRAST_ATTRIBUTION].values;
    }
    for (size_t at = 0; at < (size_t)p.target.count * (size_t)p.source.count; at++)
        p.darkest = fmaxf(p.darkest, fabsf(p.values[at]));
    snprintf(p.title, sizeof p.title, "%s %s; darkest is %.3g", sl_method_names[why->method], subjects[index],
             (double)p.darkest);
    return p;
}

static panel make_panel(const sl_sentence *sentences, int index) {
    panel p = sentences->explanation ? explanation_panel(sentences, index)
              : sentences->steps     ? head_panel(sentences, index)
                                     : alignment_panel(&sentences[index], index);
    p.left = label_room(&p.target);
    p.top = TITLE_HEIGHT + label_room(&p.source);
    return p;
}

static int panel_width(const panel *p) {
    return SL_MAX(p->left + p->source.count * CELL, LEAST_WIDTH) + MARGIN;
}

static int panel_height(const panel *p) {
    return p->top + p->target.count * CELL + MARGIN;
}

static float cell_value(const panel *p, int row, int column) {
    size_t columns = (size_t)p->source.count;
    if (p->steps)
        return p->steps[row]->tensors[SL_WEIGHTS].values[(size_t)p->index * columns + (size_t)column];
    return p->values ? p->values[(size_t)row * columns + (size_t)column] : (float)(row == column);
}

/* XML has no way to write most control characters, so their pictures stand in. */
static void write_escaped(sl_buffer *out, sl_text text) {
    for (int32_t at = 0, start = 0; (size_t)at < text.length; start = at) {
        UChar32 c = next_character(text, &at);
        if (c < ' ')
            sl_buffer_printf(out, "&#x%X;", 0x2400 + c);
        else if (c >= 0xFFFD && c <= 0xFFFF)
            sl_buffer_puts(out, "\uFFFD");
        else if (c == '<' || c == '>' || c == '&')
            sl_buffer_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        else
            sl_buffer_append(out, text.bytes + start, (size_t)(at - start));
    }
}

static void write_labels(const panel *p, bool source, sl_buffer *out) {
    sl_buffer_puts(out, source ? "<g class=\"source\" transform=\"rotate(-90)\">"
                               : "<g class=\"target\" text-anchor=\"end\">");
    const labels *side = source ? &p->source : &p->target;
    for (int i = 0, columns; i < side->count; i++) {
        sl_text label = label_of(side, i), shown = shorten(label, &columns);
        sl_buffer_printf(out, "<text x=\"%d\" y=\"%d\">", source ? PADDING : -PADDING,
                         i * CELL + CELL * 3 / 4);
        write_escaped(out, shown);
        sl_buffer_puts(out, shown.length < label.length ? "…</text>" : "</text>");
    }
    sl_buffer_puts(out, "</g>\n");
}

/* From white to dark blue, darker at every step, so that it reads in grey too. Below zero it is brown. */
static unsigned colour(float weight) {
    float shade = fminf(fabsf(weight), 1), light = 1 - shade;
    unsigned weak = (unsigned)(8 + 247 * light * light), strong = (unsigned)(255 - 148 * shade * shade);
    return (weight < 0 ? strong << 16 | weak : weak << 16 | strong) | (unsigned)(48 + 207 * light) << 8;
}

static void write_cells(const panel *p, sl_buffer *out) {
    sl_buffer_printf(out, "<g transform=\"scale(%d)\" shape-rendering=\"crispEdges\">\n", CELL);
    for (int row = 0; row < p->target.count; row++) {
        for (int column = 0; column < p->source.count; column++) {
            float weight = cell_value(p, row, column);
            sl_buffer_printf(
                out,
                "<rect x=\"%d\" y=\"%d\" width=\"1\" height=\"1\" fill=\"#%06x\"><title>%.3f</title></rect>",
                column, row, colour(p->darkest > 0 ? weight / p->darkest : 0), (double)weight);
        }
        sl_buffer_puts(out, "\n");
    }
    sl_buffer_printf(out, "</g><path d=\"M0 0h%dv%dH0z\" fill=\"none\" stroke=\"#bbb\"/>\n",
                     p->source.count * CELL, p->target.count * CELL);
}

static void write_dot(sl_buffer *out, int x, int y) {
    sl_buffer_printf(out, "<circle cx=\"%d\" cy=\"%d\" r=\"3\" pointer-events=\"none\" fill=\"#f80\"/>", x,
                     y);
}

static void write_panel(const panel *p, int x, int y, sl_buffer *out) {
    sl_buffer_printf(out, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">%s", x, y + TITLE_HEIGHT / 2,
                     p->title);
    sl_buffer_printf(out, "</text><g class=\"map\" transform=\"translate(%d %d)\">\n", x + p->left,
                     y + p->top);
    write_labels(p, true, out);
    write_labels(p, false, out);
    write_cells(p, out);
    for (int i = 0; i < p->link_count; i++)
        write_dot(out, p->links[i].source * CELL + CELL / 2, p->links[i].target * CELL + CELL / 2);
    sl_buffer_puts(out, "</g>\n");
}

/* Its colours run from `least` to 1. */
static void write_scale(int y, const char *before, float least, const char *after, sl_buffer *out) {
    sl_buffer_printf(out, "<g class=\"legend\" transform=\"translate(%d %d)\"><text y=\"11\">%s</text>",
                     MARGIN, y, before);
    for (int step = 0; step <= 10; step++)
        sl_buffer_printf(out, "<path d=\"M%d 0h10v14h-10z\" fill=\"#%06x\"/>", 84 + 10 * step,
                         colour(least + (1 - least) * (float)step / 10));
    sl_buffer_printf(
        out, "<path d=\"M84 0h110v14H84z\" fill=\"none\" stroke=\"#bbb\"/><text x=\"200\" y=\"11\">%s</text>",
        after);
}

static void write_legend(const sl_sentence *sentences, int count, int y, sl_buffer *out) {
    const sl_explanation *why = explanation_of(sentences, count);
    if (why && why->method == SL_OCCLUSION)
        write_scale(y, "hinders", -1, "helps", out);
    else
        write_scale(y, why ? "no share" : "attention 0", 0, why ? "the largest" : "1", out);
    if (count > 0 && !sentences->steps && !why) {
        write_dot(out, 236, 7);
        sl_buffer_puts(out, "<text x=\"246\" y=\"11\">linked words</text>");
    }
    sl_buffer_puts(out, "</g>\n");
}

/* A row of the grid holds a layer's heads, or one sentence. With a NULL `out` it only measures. */
static void write_grid(const sl_sentence *sentences, int count, int *width, int *height, sl_buffer *out) {
    int across = count > 0 && sentences->steps ? sentences->heads.count : 1;
    *width = LEGEND_WIDTH, *height = MARGIN;
    for (int index = 0; index < panel_count(sentences, count); index++) {
        panel p = make_panel(sentences, index);
        int x = MARGIN + index % across * panel_width(&p);
        if (out)
            write_panel(&p, x, *height, out);
        *width = SL_MAX(*width, x + panel_width(&p));
        if ((index + 1) % across == 0)
            *height += panel_height(&p);
    }
}

sl_status sl_svg_measure(const sl_sentence *sentences, int count, int64_t max_cells, size_t *bytes,
                         sl_error *error) {
    int64_t cells = 0;
    *bytes = FRAME_BYTES;
    for (int index = 0; index < panel_count(sentences, count); index++) {
        panel p = make_panel(sentences, index);
        cells += (int64_t)SL_MAX(p.target.count, 1) * SL_MAX(p.source.count, 1);
        size_t marks = (size_t)p.target.count * p.source.count + p.link_count;
        *bytes += PANEL_BYTES + ((size_t)p.target.count + p.source.count) * LABEL_BYTES +
                  marks * (MARK_BYTES + (p.darkest > 1 ? LARGE_VALUE_BYTES : 0));
    }
    if (cells <= max_cells)
        return SL_OK;
    return sl_fail(
        error, SL_TOO_LARGE,
        "the picture would have %" PRId64 " cells, and the limit is %" PRId64 " (--max-picture-cells); %s",
        cells, max_cells, sentences->steps ? "choose fewer `layers` or `heads`" : "send less `text`");
}

sl_status sl_svg_write(const sl_sentence *sentences, int count, sl_buffer *out, sl_error *error) {
    int width, height;
    write_grid(sentences, count, &width, &height, NULL);
    sl_buffer_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "role=\"img\" font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" font-size=\"11.5\" "
        "fill=\"#222\">\n"
        "<title>%s from the target, in rows, to the source, in columns</title>"
        "<path d=\"M0 0h%dv%dH0z\" fill=\"#fff\"/>\n",
        width, height + LEGEND_HEIGHT, width, height + LEGEND_HEIGHT,
        explanation_of(sentences, count) ? "Attribution" : "Attention", width, height + LEGEND_HEIGHT);
    write_grid(sentences, count, &width, &height, out);
    write_legend(sentences, count, height, out);
    return sl_buffer_puts(out, "</svg>\n") ? SL_OK : sl_no_memory(error);
}
