// spawn_loop PROGRAM NAME=VALUE...: for each count read from standard input, runs the program that
// often with just those variables, and prints the seconds that one run took.
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "clock.h"

int main(int argc, char** argv) {
  if (argc < 2) {
    return 2;
  }
  char* arguments[] = {argv[1], NULL};
  for (int count = 0; scanf("%d", &count) == 1;) {
    const double start = now();
    for (int run = 0; run < count; ++run) {
      pid_t child = 0;
      int status = 0;
      if (posix_spawn(&child, argv[1], NULL, NULL, arguments, argv + 2) != 0 ||
          waitpid(child, &status, 0) != child || status != 0) {
        return 1;
      }
    }
    printf("%g\n", (now() - start) / count);
    fflush(stdout);
  }
}
