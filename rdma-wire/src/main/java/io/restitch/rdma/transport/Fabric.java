package io.restitch.rdma.transport;

/** What carries the transport headers, and so which header a packet starts with. */
public enum Fabric {
  /** Native InfiniBand: an LRH, perhaps a GRH, and a VCRC after the ICRC. */
  INFINIBAND,
  /** RoCEv1: a GRH, under the Ethernet type 0x8915. */
  ROCE_V1,
  /** RoCEv2: IPv4 or IPv6, and UDP to port 4791. */
  ROCE_V2
}
