#include "translate/format/markdown/templates.h"

#include "base/numbers.h"
#include "text/unicode.h"

#define SMALL "abcdefghijklmnopqrstuvwxyz"

enum {
    MOST_LINES = 512
};

int32_t sl_line_end(sl_text text, int32_t at) {
    while (at < (int32_t)text.length && text.bytes[at] != '\n' && text.bytes[at] != '\r')
        at++;
    return at;
}

int32_t sl_next_line(sl_text text, int32_t at) {
    return SL_MIN(at + 1 + sl_starts_with(text, at, "\r\n"), (int32_t)text.length);
}

static sl_text line_at(sl_text text, int32_t at) {
    return sl_slice(text, sl_trim(text, (sl_span){at, sl_line_end(text, at)}));
}

static bool holds(sl_text line, const char *part) {
    return memmem(line.bytes, line.length, part, strlen(part));
}

static bool ends_with(sl_text line, const char *end) {
    return line.length >= strlen(end) && sl_starts_with(line, (int32_t)(line.length - strlen(end)), end);
}

/* The end of the first line from `at` on that ends with `last`, or of the paragraph. */
static int32_t lines_until(sl_text text, int32_t at, const char *last) {
    for (;;) {
        int32_t end = sl_line_end(text, at), next = sl_next_line(text, end);
        if ((last && ends_with(line_at(text, at), last)) || !line_at(text, next).length)
            return end;
        at = next;
    }
}

/* A sentence may begin with "import" too, but has none of a module's marks. */
static bool is_module_line(sl_text line) {
    if (sl_starts_with(line, 0, "import "))
        return sl_is_one_of(sl_char_at(line, 7), "{*'\"") || holds(line, " from '") ||
               holds(line, " from \"") || ends_with(line, "{") || ends_with(line, ";") ||
               !memchr(line.bytes + 7, ' ', line.length - 7);
    if (!sl_starts_with(line, 0, "export "))
        return false;
    sl_text word = sl_slice(line, (sl_span){7, sl_skip_set(line, 7, SMALL)});
    return sl_is_one_of(sl_char_at(line, 7), "{*") ||
           sl_is_listed(word, " const default function let var async class ");
}

/* {% highlight c %} and its like hold code, up to a tag that names them again. */
static int32_t region_end(sl_text text, int32_t at, sl_text line) {
    int32_t start = sl_skip_set(line, 0, "{%<- ");
    sl_text name = sl_slice(line, (sl_span){start, sl_skip_set(line, start, SMALL)});
    int32_t first_end = sl_line_end(text, at), end = first_end;
    if (!sl_is_listed(name, " highlight codeblock comment mermaid katex math "))
        return first_end;
    for (int count = 0; count < MOST_LINES && end < (int32_t)text.length; count++) {
        line = line_at(text, sl_next_line(text, end));
        end = sl_line_end(text, sl_next_line(text, end));
        if (sl_starts_with(line, 0, "{") && memmem(line.bytes, line.length, name.bytes, name.length))
            return holds(line, "end") || holds(line, "/") ? end : first_end;
    }
    return first_end;
}

/* Nothing but tags and white space. */
static bool is_only_tags(sl_text line) {
    int depth = 0;
    for (size_t at = 0; at < line.length; at++) {
        depth += (line.bytes[at] == '{') - (line.bytes[at] == '}');
        if (depth <= 0 && !sl_is_one_of(line.bytes[at], "} \t"))
            return false;
    }
    return true;
}

static int32_t braced_end(sl_text text, int32_t at, sl_text line) {
    if (!sl_is_one_of(sl_char_at(line, 1), "%{#:/") || !is_only_tags(line))
        return at;
    return ends_with(line, "}") ? region_end(text, at, line) : lines_until(text, at, "}");
}

/* A component with properties in braces, which makes it no HTML. */
static int32_t component_end(sl_text text, int32_t at, sl_text line) {
    int32_t name = 1 + sl_starts_with(line, 0, "</");
    UChar32 after = sl_char_at(line, sl_skip(line, name, sl_is_wordy));
    if (!sl_is_upper(sl_char_at(line, name)) || !(after < 0 || sl_is_one_of(after, " ./>")))
        return at;
    if (ends_with(line, ">"))
        return sl_line_end(text, at);
    return after < 0 || (holds(line, "=") && !holds(line, "</")) ? lines_until(text, at, ">") : at;
}

int32_t sl_template_lines_end(sl_text text, int32_t at) {
    if (!sl_is_one_of(text.bytes[at], "ie{<:![?-+"))
        return at;
    sl_text line = line_at(text, at);
    if (text.bytes[at] == '{')
        return braced_end(text, at, line);
    if (text.bytes[at] == '<')
        return component_end(text, at, line);
    if ((at == 0 || sl_is_one_of(text.bytes[at - 1], "\r\n") || sl_char_before(text, at) == 0xfeff) &&
        is_module_line(line))
        return lines_until(text, at, ";");
    bool is_directive = sl_starts_with(line, 0, ":::") || sl_starts_with(line, 0, "!!! ") ||
                        sl_starts_with(line, 0, "??? ") || sl_starts_with(line, 0, "???+ ") ||
                        sl_starts_with(line, 0, "--8<--") ||
                        (sl_starts_with(line, 0, "::") && sl_is_letter(sl_char_at(line, 2)));
    if (is_directive || sl_text_equal(line, SL_TEXT("[TOC]")))
        return sl_line_end(text, at);
    /* GitHub's "[!NOTE]", after which a title may follow. */
    int32_t end = sl_starts_with(line, 0, "[!") ? sl_skip(line, 2, sl_is_letter) : 0;
    return end > 2 && sl_char_at(line, end) == ']' ? at + sl_skip_set(line, end + 1, "+-") : at;
}
