// A real UCX ud_verbs endpoint, for UcxInterop: ucx-peer DEVICE:PORT COUNT
//
// Prints "address DEVICE_HEX IFACE_HEX INBOX_HEX" and reads the other side's "DEVICE_HEX IFACE_HEX".
// Then it connects, sends one PUT and COUNT active messages, and checks that it receives the same.
// It prints "done" when all are through, and ends at the next line of input.
//
// link: -luct -lucs
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucs/async/async_fwd.h>
#include <uct/api/uct.h>

enum { AM_IDS = 32, MAX_LENGTH = 1016, MAX_ADDRESS = 64, PUT_ADDRESS = 0x1000 };
static const char GREETING[] = "by a PUT";

static uct_worker_h worker;
static unsigned received;
static char inbox[sizeof GREETING];

static void require(int condition, const char *what) {
  if (!condition) {
    printf("failed: %s, after %u messages\n", what, received);
    exit(1);
  }
}

#define CHECK(call) require((call) == UCS_OK, #call)

// Message n has the id n % AM_IDS and these bytes. The first is empty and the second fills the MTU.
static size_t pack(void *target, void *number) {
  unsigned n = *(unsigned *)number;
  size_t length = n == 1 ? MAX_LENGTH : n * 37 % MAX_LENGTH;
  for (size_t i = 0; i < length; i++) {
    ((unsigned char *)target)[i] = n + i;
  }
  return length;
}

static ucs_status_t on_message(void *id, void *data, size_t length, unsigned flags) {
  char expected[MAX_LENGTH];
  require((uintptr_t)id == received % AM_IDS, "wrong id");
  require(length == pack(expected, &received) && !memcmp(data, expected, length), "wrong bytes");
  received++;
  return UCS_OK;
}

static void progress(void) {
  if (!uct_worker_progress(worker)) {
    sched_yield();
  }
}

static void await_input(void) {
  for (struct pollfd input = {.fd = 0, .events = POLLIN}; !poll(&input, 1, 1);) {
    progress();
  }
}

static void print_hex(const unsigned char *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    printf("%02x", bytes[i]);
  }
  putchar(' ');
}

static void parse_hex(const char *text, unsigned char *bytes) {
  for (size_t i = 0; i < strlen(text) / 2; i++) {
    require(sscanf(text + 2 * i, "%2hhx", bytes + i) == 1, "not hex");
  }
}

static uct_md_h open_domain(const char *device) {
  uct_component_h *components;
  unsigned count;
  CHECK(uct_query_components(&components, &count));
  for (unsigned i = 0; i < count; i++) {
    uct_component_attr_t attr = {.field_mask = UCT_COMPONENT_ATTR_FIELD_NAME};
    CHECK(uct_component_query(components[i], &attr));
    if (!strcmp(attr.name, "ib")) {
      uct_md_config_t *config;
      uct_md_h domain;
      CHECK(uct_md_config_read(components[i], NULL, NULL, &config));
      CHECK(uct_md_open(components[i], strndup(device, strcspn(device, ":")), config, &domain));
      return domain;
    }
  }
  require(0, "UCX has no ib component");
  return NULL;
}

static uct_iface_h open_interface(const char *device) {
  ucs_async_context_t *async;
  CHECK(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_MUTEX, &async));
  CHECK(uct_worker_create(async, UCS_THREAD_MODE_SINGLE, &worker));
  uct_md_h domain = open_domain(device);
  uct_iface_config_t *config;
  CHECK(uct_md_iface_config_read(domain, "ud_verbs", NULL, NULL, &config));
  uct_iface_params_t params = {
      .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
      .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
      .mode.device = {.tl_name = "ud_verbs", .dev_name = device}};
  uct_iface_h iface;
  CHECK(uct_iface_open(domain, worker, &params, config, &iface));
  for (uintptr_t id = 0; id < AM_IDS; id++) {
    CHECK(uct_iface_set_am_handler(iface, id, on_message, (void *)id, 0));
  }
  uct_iface_progress_enable(iface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
  return iface;
}

static uct_ep_h connect_to_other_side(uct_iface_h iface) {
  unsigned char port[MAX_ADDRESS] = {0}, qp[MAX_ADDRESS] = {0};
  uct_iface_attr_t attr;
  CHECK(uct_iface_query(iface, &attr));
  CHECK(uct_iface_get_device_address(iface, (uct_device_addr_t *)port));
  CHECK(uct_iface_get_address(iface, (uct_iface_addr_t *)qp));
  printf("address ");
  print_hex(port, attr.device_addr_len);
  print_hex(qp, attr.iface_addr_len);
  printf("%lx\n", (unsigned long)inbox);

  char port_text[MAX_ADDRESS], qp_text[MAX_ADDRESS];
  await_input();
  require(scanf("%63s %63s", port_text, qp_text) == 2, "no address");
  parse_hex(port_text, port);
  parse_hex(qp_text, qp);
  uct_ep_params_t params = {
      .field_mask =
          UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR,
      .iface = iface,
      .dev_addr = (uct_device_addr_t *)port,
      .iface_addr = (uct_iface_addr_t *)qp};
  uct_ep_h endpoint;
  CHECK(uct_ep_create(&params, &endpoint));
  return endpoint;
}

static int must_wait(long status) {
  int waiting = status == UCS_ERR_NO_RESOURCE || status == UCS_INPROGRESS;
  require(waiting || status == UCS_OK, ucs_status_string(status));
  return waiting;
}

int main(int argc, char **argv) {
  require(argc == 3, "usage: ucx-peer DEVICE:PORT COUNT");
  setlinebuf(stdout);
  unsigned count = atoi(argv[2]);
  uct_ep_h endpoint = connect_to_other_side(open_interface(argv[1]));

  while (must_wait(uct_ep_put_short(endpoint, GREETING, strlen(GREETING), PUT_ADDRESS, 0))) {
    progress();
  }
  for (unsigned n = 0; n < count; progress()) {
    ssize_t length = uct_ep_am_bcopy(endpoint, n % AM_IDS, pack, &n, 0);
    n += length >= 0 || !must_wait(length);
  }
  while (must_wait(uct_ep_flush(endpoint, 0, NULL)) || received < count) {
    progress();
  }
  require(!strcmp(inbox, GREETING), "no PUT");
  puts("done");
  await_input();
  require(received == count, "too many messages");
  return 0;
}
