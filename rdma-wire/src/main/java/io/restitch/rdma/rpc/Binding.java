package io.restitch.rdma.rpc;

/**
 * What an upper layer knows about its replies: which results may travel in write chunks.
 *
 * <p>A write chunk has no position, so a binding walks the reply and points out each eligible
 * result. The tracker does the rest, and checks that each length word agrees with its chunk. Chunks
 * that a binding does not reach are delivered apart from the message.
 *
 * {@snippet :
 * Binding blobs = (program, version, procedure, results) -> {
 *   if (program == BLOBS && procedure == GET && results.word() == OK) {
 *     results.eligibleOpaque();
 *   }
 * };
 * }
 */
@FunctionalInterface
public interface Binding {
  /** READ and READLINK of NFS versions 2, 3 and 4.0 to 4.2 (RFC 8267). */
  static Binding nfs() {
    return Nfs.BINDING;
  }

  /**
   * Walks the results of a successful reply to a call of this program, version and procedure. For
   * one that it does not know, a binding reads nothing.
   */
  void walk(int program, int version, int procedure, ResultReader results);
}
