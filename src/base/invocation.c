#include "base/invocation.h"

#include <string.h>

static char *no_words[] = {"gpubench", NULL};
static char **remembered = no_words;

void invocation_remember(char **words) {
    remembered = words;
}

char *const *invocation_words(void) {
    return remembered;
}

static char *append_word(char *end, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, plain)])
        return stpcpy(end, word);
    *end++ = '\'';
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return stpcpy(end, "'");
}

/* With its quotes, and a space or the end. */
static size_t room_for(const char *word) {
    return 4 * strlen(word) + 3;
}

const char *shell_quoted(arena *owner, const char *word) {
    char *text = arena_allocate(owner, room_for(word), 1);
    if (text)
        append_word(text, word);
    return text;
}

const char *invocation_text(arena *owner) {
    size_t size = sizeof "gpubench";
    for (char **word = remembered + 1; *word; word++)
        size += room_for(*word);
    char *text = arena_allocate(owner, size, 1);
    char *end = text ? stpcpy(text, "gpubench") : NULL;
    for (char **word = remembered + 1; end && *word; word++)
        end = append_word(stpcpy(end, " "), *word);
    return text;
}
