// Preloaded into a simulated robot. A socket that it binds to more than loopback, as PX4, Gazebo and most
// servers do, is tied to the loopback device first, so that it neither hears nor reaches another machine.

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_outward(const struct sockaddr *address, socklen_t length) {
  if (length >= sizeof(struct sockaddr_in) && address->sa_family == AF_INET) {
    in_addr_t host = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return host >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
  }
  if (length >= sizeof(struct sockaddr_in6) && address->sa_family == AF_INET6) {
    return !IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
  }
  return 0;
}

int bind(int socket, const struct sockaddr *address, socklen_t length) {
  if (address && is_outward(address, length)) {
    // If this fails, the bridge sees an exposed socket and stops the run.
    setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo");
  }
  return (int)syscall(SYS_bind, socket, address, length);
}
