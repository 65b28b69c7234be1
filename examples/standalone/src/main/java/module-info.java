/** A user's program on the module path. */
module example {
  requires io.restitch.rdma;
}
