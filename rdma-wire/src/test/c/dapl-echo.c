// A uDAPL program that makes one connection, answers one message with its bytes inverted, and
// waits for the disconnect.
//
//   dapl-echo ADAPTER QUALIFIER        listens
//   dapl-echo ADAPTER QUALIFIER HOST   connects
//
// link: -ldat2
#include <arpa/inet.h>
#include <dat2/udat.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTES = 8192, EVENTS = 8 };
#define CHECK(call) check(call, #call)

static unsigned char buffer[BYTES];
static char greeting[] = "from libdapl2";

static void check(DAT_RETURN result, const char *call) {
  if (result != DAT_SUCCESS) {
    printf("failed with 0x%x: %s\n", result, call);
    exit(1);
  }
}

static DAT_EVENT_DATA expect(DAT_EVD_HANDLE dispatcher, DAT_EVENT_NUMBER number) {
  DAT_EVENT event;
  DAT_COUNT more;
  CHECK(dat_evd_wait(dispatcher, DAT_TIMEOUT_INFINITE, 1, &event, &more));
  if (event.event_number != number) {
    printf("failed: event 0x%x in place of 0x%x\n", event.event_number, number);
    exit(1);
  }
  return event.event_data;
}

static DAT_SEG_LENGTH completed(DAT_EVD_HANDLE dispatcher) {
  DAT_EVENT_DATA done = expect(dispatcher, DAT_DTO_COMPLETION_EVENT);
  check(done.dto_completion_event_data.status, "a transfer");
  return done.dto_completion_event_data.transfered_length;
}

int main(int argc, char **argv) {
  DAT_IA_HANDLE adapter;
  DAT_PZ_HANDLE zone;
  DAT_EVD_HANDLE async = DAT_HANDLE_NULL, requests, connections, sends, receives;
  DAT_EP_HANDLE endpoint;
  DAT_LMR_HANDLE region;
  DAT_RMR_CONTEXT remote_key;
  DAT_VLEN registered_length;
  DAT_VADDR registered_address;
  DAT_LMR_TRIPLET range = {.virtual_address = (DAT_VADDR) buffer, .segment_length = BYTES};
  DAT_DTO_COOKIE cookie = {0};
  DAT_EP_ATTR limits = {.service_type = DAT_SERVICE_TYPE_RC, .max_message_size = BYTES,
                        .max_recv_dtos = 4, .max_request_dtos = 4, .max_recv_iov = 1,
                        .max_request_iov = 1, .max_rdma_read_in = 2, .max_rdma_read_out = 2};
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (argc < 3) return 2;

  CHECK(dat_ia_open(argv[1], EVENTS, &async, &adapter));
  CHECK(dat_pz_create(adapter, &zone));
  CHECK(dat_evd_create(adapter, EVENTS, DAT_HANDLE_NULL, DAT_EVD_CR_FLAG, &requests));
  CHECK(dat_evd_create(adapter, EVENTS, DAT_HANDLE_NULL, DAT_EVD_CONNECTION_FLAG, &connections));
  CHECK(dat_evd_create(adapter, EVENTS, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, &sends));
  CHECK(dat_evd_create(adapter, EVENTS, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, &receives));
  CHECK(dat_ep_create(adapter, zone, receives, sends, connections, &limits, &endpoint));
  CHECK(dat_lmr_create(adapter, DAT_MEM_TYPE_VIRTUAL, (DAT_REGION_DESCRIPTION){.for_va = buffer},
                       BYTES, zone, DAT_MEM_PRIV_ALL_FLAG, DAT_VA_TYPE_VA, &region,
                       &range.lmr_context, &remote_key, &registered_length, &registered_address));
  CHECK(dat_ep_post_recv(endpoint, 1, &range, cookie, DAT_COMPLETION_DEFAULT_FLAG));

  if (argc == 3) {
    DAT_PSP_HANDLE listener;
    DAT_CR_PARAM request;
    CHECK(dat_psp_create(adapter, atoi(argv[2]), requests, DAT_PSP_CONSUMER_FLAG, &listener));
    puts("listening");
    DAT_CR_HANDLE handle = expect(requests, DAT_CONNECTION_REQUEST_EVENT).cr_arrival_event_data.cr_handle;
    CHECK(dat_cr_query(handle, DAT_CR_FIELD_ALL, &request));
    printf("private data: %.*s\n", request.private_data_size, (char *) request.private_data);
    CHECK(dat_cr_accept(handle, endpoint, sizeof greeting - 1, greeting));
    expect(connections, DAT_CONNECTION_EVENT_ESTABLISHED);
  } else {
    struct sockaddr_in host = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(argv[3])};
    CHECK(dat_ep_connect(endpoint, (DAT_IA_ADDRESS_PTR) &host, atoi(argv[2]), DAT_TIMEOUT_INFINITE,
                         sizeof greeting - 1, greeting, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG));
    DAT_CONNECTION_EVENT_DATA reply = expect(connections, DAT_CONNECTION_EVENT_ESTABLISHED).connect_event_data;
    printf("private data: %.*s\n", reply.private_data_size, (char *) reply.private_data);
  }

  range.segment_length = completed(receives);
  for (unsigned i = 0; i < range.segment_length; i++) buffer[i] = ~buffer[i];
  CHECK(dat_ep_post_send(endpoint, 1, &range, cookie, DAT_COMPLETION_DEFAULT_FLAG));
  completed(sends);
  puts("answered");
  expect(connections, DAT_CONNECTION_EVENT_DISCONNECTED);
  puts("disconnected");
  return 0;
}
