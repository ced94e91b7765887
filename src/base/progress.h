/* One line on standard error that says what is going on, when that is a terminal. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

void progress_subject(const char *format, ...) __attribute__((format(printf, 1, 2)));
void progress_step(const char *step);
/* Call before printing anything else. */
void progress_clear(void);

#endif
