// Preloaded into a simulated robot. It prints the stack of a process that dies of a fault, so that two
// faults through one input can be told apart. A handler of the program's own, or a sanitizer's, comes first.

#include <execinfo.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

// This handler, and the kernel's way back from it.
enum { OWN_FRAMES = 2, MOST_FRAMES = 14 };

static void tell(int number) {
  static const char heading[] = "\nrobofuzz: the stack at the crash\n";
  void *frames[MOST_FRAMES];
  int count = backtrace(frames, MOST_FRAMES);
  if (count > OWN_FRAMES && write(STDERR_FILENO, heading, sizeof heading - 1) > 0) {
    backtrace_symbols_fd(frames + OWN_FRAMES, count - OWN_FRAMES, STDERR_FILENO);
  }
  raise(number);
}

__attribute__((constructor)) static void watch(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  const struct sigaction own = {.sa_handler = tell, .sa_flags = SA_RESETHAND};
  // The first call loads the unwinder, which a damaged heap would not allow.
  void *frame;
  backtrace(&frame, 1);
  for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
    struct sigaction known;
    if (sigaction(faults[index], NULL, &known) == 0 && known.sa_handler == SIG_DFL) {
      sigaction(faults[index], &own, NULL);
    }
  }
}
