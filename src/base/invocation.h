/* The command line as it was typed, for the record and for starting the same command again. */
#ifndef BASE_INVOCATION_H
#define BASE_INVOCATION_H

#include "base/arena.h"

/* The array must stay as it is, so commands parse a copy. */
void invocation_remember(char **words);
char *const *invocation_words(void);

/* Quoted for a shell. NULL comes with the message set. */
const char *invocation_text(arena *owner);
const char *shell_quoted(arena *owner, const char *word);

#endif
