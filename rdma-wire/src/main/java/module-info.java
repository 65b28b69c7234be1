/** RDMA wire protocols, capture files, datagram links and verbs. */
module io.restitch.rdma {
  requires transitive io.restitch.reassembly;
  requires org.agrona;

  exports io.restitch.rdma.capture;
  exports io.restitch.rdma.cm;
  exports io.restitch.rdma.dapl;
  exports io.restitch.rdma.ipoib;
  exports io.restitch.rdma.link;
  exports io.restitch.rdma.mad;
  exports io.restitch.rdma.rpc;
  exports io.restitch.rdma.transport;
  exports io.restitch.rdma.ud;
  exports io.restitch.rdma.value;
  exports io.restitch.rdma.verbs;
}
