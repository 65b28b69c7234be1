package io.restitch.rdma.rpc;

/** The rounding rule of XDR (RFC 4506): every item fills whole 4-byte words. */
final class Xdr {
  private Xdr() {}

  static long padded(long bytes) {
    return (bytes + 3) & ~3L;
  }
}
