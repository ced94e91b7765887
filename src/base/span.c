#include "base/span.h"

#define NO_BREAK_SPACE "\xc2\xa0"

io_span io_trim(io_span text) {
    for (;;) {
        text.begin = io_skip_blanks(text.begin, text.end);
        if (!io_starts_with(text, NO_BREAK_SPACE))
            break;
        text.begin += 2;
    }
    for (;;) {
        if (!io_is_empty(text) && io_is_blank(text.end[-1]))
            text.end--;
        else if (io_length(text) >= 2 && memcmp(text.end - 2, NO_BREAK_SPACE, 2) == 0)
            text.end -= 2;
        else
            return text;
    }
}

io_span io_next_word(io_span *rest) {
    const char *begin = io_skip_blanks(rest->begin, rest->end), *end = begin;
    while (end < rest->end && !io_is_blank(*end))
        end++;
    rest->begin = end;
    return (io_span){begin, end};
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool io_same_text(io_span a, io_span b) {
    if (io_length(a) != io_length(b))
        return false;
    for (size_t i = 0; i < io_length(a); i++)
        if (lower(a.begin[i]) != lower(b.begin[i]))
            return false;
    return true;
}

bool io_is_listed(io_span text, const char *words) {
    for (io_span rest = io_span_of(words); !io_is_empty(rest);)
        if (io_same_text(text, io_next_word(&rest)))
            return true;
    return false;
}

io_excerpt io_show(io_span text) {
    io_excerpt shown = {{0}};
    size_t length = io_length(text), room = sizeof shown.text - sizeof "...";
    if (length > room) {
        length = room;
        while (length > 0 && (text.begin[length] & 0xc0) == 0x80) /* inside a UTF-8 character */
            length--;
        memcpy(shown.text + length, "...", sizeof "...");
    }
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text.begin[i];
        shown.text[i] = (char)(c == '\t' ? ' ' : c < ' ' || c == 0x7f ? '?' : c);
    }
    return shown;
}
