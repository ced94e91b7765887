/* What a reader skipped or assumed. It is no error, but it must not happen in silence. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

/* Notes are dropped until the program sets a listener. Set it before any thread reads. */
void io_listen_to_notes(void (*listener)(const char *note));

void io_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
