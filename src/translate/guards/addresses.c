/* Links, mail addresses, paths, file names, dotted numbers and identifiers. */
#include "text/unicode.h"
#include "translate/guards/patterns.h"

#include <unicode/uscript.h>

enum {
    LONGEST_WORD = 64
}; /* bytes; what is longer is data, in any language with spaces */

static const char endings[] =
    " com org net edu gov io dev app info eu uk fr de ro ca ch ai co txt md pdf doc docx xls xlsx ppt pptx "
    "csv tsv"
    " json xml yaml yml toml ini cfg conf log html htm css js ts py rb go rs java c h cc cpp sh bat exe dll"
    " zip gz tar png jpg jpeg gif svg mp3 mp4 wav sql db bak tmp bin iso php ";

static bool is_in_address(UChar32 c) {
    return sl_is_in_word(c) || sl_is_one_of(c, "._+-@/\\~:");
}

static bool is_in_link(UChar32 c) {
    return c < 0x80 ? c > ' ' && !sl_is_one_of(c, "<>\"`") : sl_is_wordy(c);
}

/* Chinese, Japanese and Korean put no space between an address and the words after it. */
static bool leaves_address(UChar32 before, UChar32 c) {
    UErrorCode status = U_ZERO_ERROR;
    return before < 0x80 && (sl_is_wordy(before) || before == '.') &&
           (sl_is_unspaced(c) || uscript_getScript(c, &status) == USCRIPT_HANGUL);
}

static bool is_unspaced_word(UChar32 c) {
    return sl_is_wordy(c) && sl_is_unspaced(c);
}

/* Such words after the host's slash are a page's name, unless a sentence's own mark closes them. */
static bool is_clause_at(sl_text text, int32_t at) {
    UChar32 after = sl_char_at(text, sl_skip(text, at, is_unspaced_word));
    return after > 0x7f && u_hasBinaryProperty(after, UCHAR_TERMINAL_PUNCTUATION);
}

static int count_of(sl_text word, char c) {
    int count = 0;
    for (size_t i = 0; i < word.length; i++)
        count += word.bytes[i] == c;
    return count;
}

/* Leaves to the sentence its own punctuation, and brackets that the link did not open. */
static int32_t link_end(sl_text text, int32_t at) {
    int32_t end = at;
    for (int32_t next = at, depth = 0, slashes = 0, first_part = -1; next < (int32_t)text.length;) {
        if ((next > at && leaves_address(sl_char_before(text, next), sl_char_at(text, next))) ||
            (next == first_part && is_clause_at(text, next)))
            break;
        UChar32 c = sl_char_next(text, &next);
        first_part = c == '/' && ++slashes == 3 ? next : first_part;
        depth += sl_is_one_of(c, "([{") - sl_is_one_of(c, ")]}");
        if (!is_in_link(c) || depth < 0)
            break;
        end = sl_is_one_of(c, ".,;:!?'*") ? end : next;
    }
    return end;
}

static bool is_link(sl_text word) {
    const char *colon = memchr(word.bytes, ':', word.length);
    int32_t scheme = colon ? (int32_t)(colon - word.bytes) : 0;
    if (scheme && (sl_starts_with(word, scheme, "://") ||
                   sl_is_listed((sl_text){word.bytes, (size_t)scheme}, " mailto tel urn data doi ")))
        return true;
    return word.length > 4 && sl_is_listed((sl_text){word.bytes, 4}, " www. ");
}

static bool is_windows_path(sl_text word) {
    return sl_starts_with(word, 0, "\\\\") || (word.length > 2 && sl_starts_with(word, 1, ":\\"));
}

/* "C:\Program Files (x86)\App" goes on over its spaces while another backslash is near. */
static int32_t windows_path_end(sl_text text, int32_t at) {
    int32_t end = link_end(text, at);
    for (int32_t next = end, words = 0; words < 3 && sl_char_at(text, next) == ' '; words++) {
        sl_span word = {next + 1, link_end(text, next + 1)};
        sl_text spelled = sl_slice(text, word);
        bool has_folder = count_of(spelled, '\\') > 0;
        if (is_windows_path(spelled) || (!has_folder && !sl_is_upper(sl_char_at(text, word.start))))
            break;
        next = word.end;
        if (has_folder) {
            end = next;
            words = -1;
        }
    }
    return end;
}

static bool has_known_ending(sl_text word) {
    for (int32_t dot = 1; dot + 1 < (int32_t)word.length; dot++) {
        if (word.bytes[dot] != '.')
            continue;
        sl_span ending = {dot + 1, sl_skip(word, dot + 1, sl_is_wordy)};
        if (sl_is_lower(sl_char_at(word, ending.start)) && sl_char_at(word, ending.end) != '.' &&
            (dot > 1 || ending.end > 3) && sl_is_listed(sl_slice(word, ending), endings))
            return true;
    }
    return false;
}

static bool is_rooted_path(sl_text word) {
    int32_t slash = sl_skip_set(word, 0, ".~");
    return slash <= 2 && sl_char_at(word, slash) == '/' && (int32_t)word.length > slash + 1 &&
           !sl_is_digit(sl_char_at(word, slash + 1));
}

/* The "/kg" of "5元/kg", where the word before it has no space to end it. */
static bool is_per_unit(sl_text text, int32_t at, sl_text word) {
    return sl_is_wordy(sl_char_before(text, at)) && count_of(word, '/') == 1;
}

/* An IP address or a version; "1.000.000" and "31.12.2020" are ordinary numbers and dates. */
static bool is_dotted_number(sl_text word) {
    int dots = count_of(word, '.');
    int32_t start = word.bytes[0] == 'v';
    if (dots < 2 || sl_skip_set(word, start, "0123456789.:") < (int32_t)word.length)
        return false;
    int32_t last = (int32_t)word.length - sl_skip_back(word, (int32_t)word.length, sl_is_digit);
    return start || last < 3 || (dots == 3 && word.length < 13) || (dots == 3 && word.bytes[3] == '.');
}

/* A backslash that starts "\n", "\r" or "\t" ends a word that has no other. */
static int32_t before_escape(sl_text text, sl_span word) {
    int32_t first = word.end;
    for (int32_t i = word.end - 1; i > word.start; i--) {
        if (text.bytes[i] != '\\')
            continue;
        if (!sl_is_one_of(sl_char_at(text, i + 1), "nrt"))
            return word.end;
        first = i;
    }
    return first;
}

static bool is_identifier(sl_text word) {
    int32_t lead = sl_skip_set(word, 0, "_");
    const char *bar = memchr(word.bytes + lead, '_', word.length - (size_t)lead);
    return bar &&
           (lead > 1 || sl_is_wordy(sl_char_at(word, sl_skip_set(word, (int32_t)(bar - word.bytes), "_"))));
}

/* "Ctrl+S" and "Alt+F4", which programs read, and which a model spaces out or shortens. */
static bool is_key_chord(sl_text word) {
    int32_t key = sl_skip_back(word, (int32_t)word.length, sl_is_wordy), rest = key;
    if (key == (int32_t)word.length || sl_char_before(word, key) != '+' ||
        !sl_is_upper(sl_char_at(word, 0)) || key < 4)
        return false;
    sl_char_next(word, &rest);
    return sl_skip(word, rest, sl_is_digit) == (int32_t)word.length;
}

static bool is_address(sl_text word) {
    bool is_mail = count_of(word, '@') > 0 && word.bytes[0] != '@' && word.bytes[word.length - 1] != '@';
    bool is_data = word.length > LONGEST_WORD && sl_skip(word, 0, sl_is_wordy) > LONGEST_WORD &&
                   sl_char_at(word, 0) < 0x80;
    return is_mail || is_data || is_identifier(word) || is_dotted_number(word) || is_key_chord(word) ||
           (count_of(word, '\\') > 0 && sl_has_letter(word));
}

static int32_t word_end(sl_text text, int32_t at) {
    int32_t end = at;
    for (int32_t next = at, escapes = 0; next < (int32_t)text.length;) {
        UChar32 c = sl_char_next(text, &next);
        escapes += c == '\\';
        if (!is_in_address(c) || (end > at && leaves_address(sl_char_before(text, end), c)) ||
            escapes > 16) /* so that a word of many escapes is read in linear time */
            break;
        end = next;
    }
    return end;
}

/* ".gitignore", ".NET" and ".5": a model takes the dot for a full stop, and drops the space before it. */
static bool is_dot_name(sl_text text, int32_t at) {
    if (text.bytes[at] != '.' || sl_char_before(text, at) != ' ' || sl_char_before(text, at - 1) == '.')
        return false;
    UChar32 first = sl_char_at(text, at + 1);
    return sl_is_lower(first) || sl_is_digit(first) ||
           (sl_is_upper(first) && sl_is_upper(sl_char_at(text, at + 1 + U8_LENGTH(first))));
}

int32_t sl_address_at(sl_text text, int32_t at, bool *found) {
    *found = false;
    UChar32 first = sl_char_at(text, at);
    bool is_relative = sl_starts_with(text, at, "./") || sl_starts_with(text, at, "../");
    bool is_dotted = is_dot_name(text, at);
    if (!sl_is_in_word(first) && !sl_is_one_of(first, "_/\\~") && !is_relative && !is_dotted)
        return at + U8_LENGTH(first);
    int32_t run_end = word_end(text, at), end = run_end;
    if (is_windows_path(sl_slice(text, (sl_span){at, end}))) {
        *found = true;
        return windows_path_end(text, at);
    }
    run_end = end = before_escape(text, (sl_span){at, end});
    while (end > at + 1 && sl_is_one_of(text.bytes[end - 1], ".:-"))
        end--;
    sl_text word = sl_slice(text, (sl_span){at, end});
    bool is_named = is_dotted || has_known_ending(word), has_folder = count_of(word, '/') > 0;
    *found = true;
    if (is_link(word) || (is_rooted_path(word) && !is_per_unit(text, at, word)) || (is_named && has_folder))
        return link_end(text, at);
    *found = is_named || is_address(word);
    return *found ? end : run_end;
}
