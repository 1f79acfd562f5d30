/* The start of a program. The linker runs it in place of main, which may be an entry point of another type. */
#include <stdio.h>

#ifdef TAKES_ARGUMENTS
extern RESULT entry_point(int, char **, char **) __asm__(SYMBOL);
#define CALL entry_point(count, arguments, environment)
#else
extern RESULT entry_point(void) __asm__(SYMBOL);
#define CALL entry_point()
#endif

int __wrap_main(int count, char **arguments, char **environment) {
    int status = 0;
#if defined FORMAT
    printf(FORMAT, CALL);
#elif defined GIVES_STATUS
    status = CALL;
#else
    CALL;
#endif
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("error: cannot write the program's output");
        return 1;
    }
    return status;
}
