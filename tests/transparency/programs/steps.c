// Carries out its arguments in order. Unless one of them ends it, it returns 0 from main.
#include <assert.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/api.h"

static void step(const char* word, const char* value) {
  if (!strcmp(word, "fail")) {
    fail_for_real();
  } else if (!strcmp(word, "overallocate")) {
    fail_to_allocate();
  } else if (!strcmp(word, "allocate")) {
    allocate_less();
  } else if (!strcmp(word, "poll")) {
    cudaStreamQuery(NULL);
  } else if (!strcmp(word, "launch")) {
    launch();
  } else if (!strcmp(word, "open")) {
    dlopen(value, RTLD_NOW);
  } else if (!strcmp(word, "say")) {
    fprintf(stderr, "%s\n", value);
  } else if (!strcmp(word, "pid")) {
    dprintf(1, "%d\n", getpid());
  } else if (!strcmp(word, "cd")) {
    assert(chdir(value) == 0);
  } else if (!strcmp(word, "clearenv")) {
    clearenv();
  } else if (!strcmp(word, "exit")) {
    exit(atoi(value));
  } else if (!strcmp(word, "_exit")) {
    _exit(atoi(value));
  } else if (!strcmp(word, "_Exit")) {
    _Exit(atoi(value));
  } else if (!strcmp(word, "quick_exit")) {
    quick_exit(atoi(value));
  } else if (!strcmp(word, "abort")) {
    abort();
  } else if (!strcmp(word, "kill")) {
    raise(SIGKILL);
  } else {
    assert(!"a known step");
  }
}

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) {
    char* value = argv[index];
    const char* word = strsep(&value, "=");
    if (!strcmp(word, "return")) {
      return atoi(value);
    }
    if (strcmp(word, "fork") != 0) {
      step(word, value);
    } else if (fork() != 0) {  // fork=N: the next N steps are the child's, and must end it.
      wait(NULL);
      index += atoi(value);
    }
  }
}
