/* A piece of text that someone else owns. It has no terminator. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *begin, *end;
} io_span;

static inline io_span io_span_of(const char *text) {
    return (io_span){text, text + strlen(text)};
}

static inline size_t io_length(io_span text) {
    return (size_t)(text.end - text.begin);
}

static inline bool io_is_empty(io_span text) {
    return text.begin == text.end;
}

static inline bool io_contains(io_span text, char wanted) {
    return memchr(text.begin, wanted, io_length(text)) != NULL;
}

static inline bool io_starts_with(io_span text, const char *prefix) {
    return io_length(text) >= strlen(prefix) && memcmp(text.begin, prefix, strlen(prefix)) == 0;
}

/* <ctype.h> follows the locale, and these must not. */
static inline bool io_is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool io_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Of any script: every byte beyond ASCII counts. */
static inline bool io_is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80);
}

static inline bool io_is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

static inline const char *io_skip_blanks(const char *text, const char *end) {
    while (text < end && io_is_blank(*text))
        text++;
    return text;
}

static inline const char *io_skip_digits(const char *text, const char *end) {
    while (text < end && io_is_digit(*text))
        text++;
    return text;
}

/* Without the blanks and no-break spaces at either end. */
io_span io_trim(io_span text);

/* Takes the next run of non-blanks off `rest`. It is empty when none is left. */
io_span io_next_word(io_span *rest);

/* Equal but for the case of ASCII letters. */
bool io_same_text(io_span a, io_span b);

/* The same against each word of a list such as "label class target". */
bool io_is_listed(io_span text, const char *words);

/* The start of `text`, safe to print in a message. */
typedef struct {
    char text[48];
} io_excerpt;
io_excerpt io_show(io_span text);

#endif
