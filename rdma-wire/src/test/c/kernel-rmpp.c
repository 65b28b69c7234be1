// A peer whose RMPP is the Linux kernel's. A response is its request with every data byte inverted.
// A request with an attribute modifier draws a single MAD, which holds the first 216 of those bytes.
//
//   kernel-rmpp DEVICE GID_INDEX                  answers requests until it is killed
//   kernel-rmpp DEVICE GID_INDEX PEER LENGTH...   asks PEER, an IPv6 address, and checks the answers
//
// link: -libumad
#include <arpa/inet.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLASS = 0x34, OUI = 0x001405, HEADERS = 40, MAX_DATA = 1 << 20 };

// A loss costs the kernel's own 2 s. Given a shorter timeout, Linux 6.1 never resends a later window.
enum { WAIT_MS = 60000, RETRIES = 60 };

static int port;
static uint32_t agent;
static ib_user_mad_t *umad;
static struct umad_vendor_packet *mad;
static uint8_t *data;

static void check(int ok, const char *what) {
  if (!ok) {
    printf("failed: %s\n", what);
    exit(1);
  }
}

static uint8_t pattern(int at, int length) { return (at * 31 + (at >> 8) + length) & 0xFF; }

static int receive(void) {
  int length = HEADERS + MAX_DATA;
  check(umad_recv(port, umad, &length, -1) >= 0, "umad_recv");
  check(umad_status(umad) == 0, "a send timed out or was aborted");
  return length - HEADERS;
}

static void transmit(int method, int length, int transfer) {
  mad->mad_hdr.method = method;
  memset(&mad->rmpp_hdr, 0, sizeof mad->rmpp_hdr);
  if (transfer) {
    mad->rmpp_hdr.rmpp_version = UMAD_RMPP_VERSION;
    mad->rmpp_hdr.rmpp_type = 1;
    mad->rmpp_hdr.rmpp_rtime_flags = UMAD_RMPP_FLAG_ACTIVE;
  }
  umad->addr.qkey = htonl(UMAD_QKEY);
  umad->addr.hop_limit = 64;
  int timeout_ms = method == UMAD_METHOD_SET ? WAIT_MS : 0;
  check(umad_send(port, agent, umad, HEADERS + length, timeout_ms, RETRIES) == 0, "umad_send");
}

static void serve(void) {
  puts("ready");
  for (;;) {
    int length = receive();
    printf("request of %d\n", length);
    for (int i = 0; i < length; i++) data[i] = ~data[i];
    int transfer = !mad->mad_hdr.attr_mod;
    transmit(UMAD_METHOD_GET_RESP, transfer ? length : (int) sizeof mad->data, transfer);
  }
}

static void ask(int gid_index, const char *peer, int number, int length) {
  memset(umad, 0, umad_size() + HEADERS);
  umad->addr = (ib_mad_addr_t){.qpn = htonl(1), .grh_present = 1, .gid_index = gid_index};
  check(inet_pton(AF_INET6, peer, umad->addr.gid) == 1, "the peer's address");
  mad->mad_hdr = (struct umad_hdr){
      .base_version = 1, .mgmt_class = CLASS, .class_version = 1, .tid = htobe64(number)};
  memcpy(mad->oui, (uint8_t[]){OUI >> 16, OUI >> 8 & 0xFF, OUI & 0xFF}, 3);
  for (int i = 0; i < length; i++) data[i] = pattern(i, length);
  transmit(UMAD_METHOD_SET, length, 1);

  check(receive() == length, "the response's length");
  for (int i = 0; i < length; i++) check((data[i] ^ pattern(i, length)) == 0xFF, "the response's data");
  printf("response of %d\n", length);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  check(argc >= 3, "usage");
  port = umad_open_port(argv[1], 1);
  check(port >= 0, "umad_open_port");
  struct umad_reg_attr attr = {.mgmt_class = CLASS, .mgmt_class_version = 1, .oui = OUI,
                               .rmpp_version = UMAD_RMPP_VERSION};
  // The ACKs of a GetResp come as Gets.
  if (argc == 3) attr.method_mask[0] = 1 << UMAD_METHOD_SET | 1 << UMAD_METHOD_GET;
  check(umad_register2(port, &attr, &agent) == 0, "umad_register2");
  umad = calloc(1, umad_size() + HEADERS + MAX_DATA);
  mad = umad_get_mad(umad);
  data = (uint8_t *) mad + HEADERS;

  if (argc == 3) serve();
  for (int i = 4; i < argc; i++) ask(atoi(argv[2]), argv[3], i, atoi(argv[i]));
  return 0;
}
