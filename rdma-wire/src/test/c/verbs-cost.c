// The loops of Cost.java in C. It prints the least time of each, in ns an operation.
//
//   verbs-cost DEVICE PORT GID_INDEX
//
// link: -libverbs
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 1024, BATCH = 16, WARM_UPS = 30, ROUNDS = 10 };
#define CHECK(ok) if (!(ok)) { perror(#ok); exit(1); }

static int port, gid_index;
static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_qp *qp;
static struct ibv_wc wc[32];
static char memory[4096];

// Makes a queue pair that is connected to itself.
static void open_queue_pair(void) {
  struct ibv_port_attr port_attr;
  struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC,
                                  .cap = {DEPTH, DEPTH, 1, 1, 0}};
  CHECK(qp = ibv_create_qp(pd, &init));
  CHECK(!ibv_query_port(context, port, &port_attr));
  struct ibv_qp_attr attr = {
      .qp_state = IBV_QPS_INIT, .port_num = port, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
      .path_mtu = port_attr.active_mtu, .dest_qp_num = qp->qp_num, .timeout = 17, .retry_cnt = 7,
      .ah_attr = {.is_global = 1, .port_num = port, .dlid = port_attr.lid,
                  .grh = {.sgid_index = gid_index, .hop_limit = 64}}};
  CHECK(!ibv_query_gid(context, port, gid_index, &attr.ah_attr.grh.dgid));
  CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
  attr.qp_state = IBV_QPS_RTR;
  CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                                      IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
  attr.qp_state = IBV_QPS_RTS;
  CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                      IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
}

static void poll_empty(void) {
  for (int i = 0; i < DEPTH; i++) CHECK(ibv_poll_cq(cq, 32, wc) == 0);
}

static void post_receives(void) {
  for (int i = 0; i < DEPTH; i++) {
    struct ibv_sge sge = {(uintptr_t) memory, 8, mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = i, .sg_list = &sge, .num_sge = 1}, *bad;
    CHECK(!ibv_post_recv(qp, &wr, &bad));
  }
}

static void write_in_batches(int batch) {
  struct ibv_sge sge = {(uintptr_t) memory, 8, mr->lkey};
  struct ibv_send_wr wr[BATCH], *bad;
  for (int done = 0; done < DEPTH; done += batch) {
    for (int i = 0; i < batch; i++) {
      int last = i == batch - 1;
      wr[i] = (struct ibv_send_wr){
          .wr_id = i, .next = last ? NULL : &wr[i + 1], .sg_list = &sge, .num_sge = 1,
          .opcode = IBV_WR_RDMA_WRITE, .send_flags = last ? IBV_SEND_SIGNALED : 0,
          .wr.rdma = {(uintptr_t) memory + 64, mr->rkey}};
    }
    CHECK(!ibv_post_send(qp, wr, &bad));
    while (ibv_poll_cq(cq, 32, wc) == 0) {}
    CHECK(wc[0].status == IBV_WC_SUCCESS);
  }
}

static void write_singly(void) { write_in_batches(1); }
static void write_batched(void) { write_in_batches(BATCH); }

static void measure(const char *name, void (*work)(void)) {
  double least = 1e18;
  for (int round = -WARM_UPS; round < ROUNDS; round++) {
    struct timespec start, end;
    open_queue_pair();
    clock_gettime(CLOCK_MONOTONIC, &start);
    work();
    clock_gettime(CLOCK_MONOTONIC, &end);
    CHECK(!ibv_destroy_qp(qp));
    double ns = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    if (round >= 0 && ns < least) least = ns;
  }
  printf("%s: %.1f\n", name, least / DEPTH);
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  port = atoi(argv[2]);
  gid_index = atoi(argv[3]);
  struct ibv_device **devices = ibv_get_device_list(NULL);
  while (devices && *devices && strcmp(ibv_get_device_name(*devices), argv[1])) devices++;
  CHECK(devices && *devices && (context = ibv_open_device(*devices)));
  CHECK(pd = ibv_alloc_pd(context));
  CHECK(cq = ibv_create_cq(context, 2 * DEPTH, NULL, NULL, 0));
  CHECK(mr = ibv_reg_mr(pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE));
  measure("poll an empty queue", poll_empty);
  measure("post a receive", post_receives);
  measure("write and poll", write_singly);
  measure("write and poll, 16 a batch", write_batched);
  return 0;
}
