package io.restitch.rdma.rpc;

import io.restitch.rdma.transport.TransportMessage;

/**
 * Receives what an {@link RpcTracker} finds. Each call and reply comes to exactly one of {@link
 * #onMessage} and {@link #onIncomplete}. Arguments are valid until the method returns, and a method
 * may not call the tracker.
 */
@FunctionalInterface
public interface RpcHandler {
  /** Receives a call or a reply whose chunks have all come. */
  void onMessage(RpcMessage rpc);

  /** Hears of a call or a reply that is given up. */
  default void onIncomplete(IncompleteRpc rpc) {}

  /** Receives an RDMA_ERROR, which stands in for the reply to a call. */
  default void onError(Rpc rpc, RpcHeader header) {}

  /** Hears that a call, which was delivered or given up before, got no reply. */
  default void onUnanswered(Rpc call, RpcDropReason reason) {}

  /**
   * Receives a SEND of an RPC connection that is malformed, or that {@linkplain
   * TransportMessage#isCut() is cut} so short that nothing tells a call from a reply.
   */
  default void onUnreadable(TransportMessage send) {}
}
