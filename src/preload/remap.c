// Preloaded into a robot whose profile has faults. It remaps the subscriptions to some topics, in every
// node of every process however it was launched, and notes which process runs which node.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// More than a middleware takes.
enum { LONGEST_NAME = 512 };

// Python loads ROS out of the global scope, so there the middleware is found only through its caller.
static void *original(const char *name, const void *caller) {
  void *found = dlsym(RTLD_NEXT, name);
  Dl_info library;
  if (!found && dladdr(caller, &library)) {
    found = dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
  }
  return found;
}

// ROBOFUZZ_FAULTY has a space on both sides of each topic.
void *rmw_create_subscription(const void *node, const void *type, const char *topic, const void *qos,
                              const void *options) {
  __typeof__(&rmw_create_subscription) create = original(__func__, __builtin_return_address(0));
  const char *faulty = getenv("ROBOFUZZ_FAULTY");
  char name[LONGEST_NAME];
  snprintf(name, sizeof name, " %s ", topic);
  if (faulty && strstr(faulty, name)) {
    snprintf(name, sizeof name, "/faulty%s", topic);
    topic = name;
  }
  return create(node, type, topic, qos, options);
}

void *rmw_create_node(void *context, const char *name, const char *space) {
  __typeof__(&rmw_create_node) create = original(__func__, __builtin_return_address(0));
  const char *path = getenv("ROBOFUZZ_NODES");
  int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file >= 0) {
    dprintf(file, "%d %s/%s\n", getpid(), strcmp(space, "/") ? space : "", name);
    close(file);
  }
  return create(context, name, space);
}
