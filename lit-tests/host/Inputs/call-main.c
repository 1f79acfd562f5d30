// Compiles its input with the back end that it is given, and runs `main` as a checked call on one thread.
#include <skewer.h>
#include <stdio.h>

int main(int count, char **arguments) {
  static char source[1 << 20];
  size_t size = fread(source, 1, sizeof source, stdin);
  skewer_compiler *compiler = skewer_compiler_new();
  skewer_compiler_set(compiler, "backend", arguments[1]);
  skewer_compiler_set(compiler, "threads", "1");
  skewer_module *module = skewer_compile(compiler, "input.ll", source, size);
  skewer_value status;
  if (!module || !skewer_call(module, "main", NULL, 0, &status, 1))
    printf("failed: %s\n", skewer_error());
}
