package io.restitch.rdma.mad;

/**
 * Hears what a {@link MadTracker} finds. Every method does nothing by default. The arguments are
 * valid until the method returns, and it may not feed or finish the tracker.
 */
public interface MadListener {
  /** Receives each MAD outside RMPP, CM's included. A retry is a MAD of its own. */
  default void onMad(MadOrigin origin, MadMessage mad) {}

  /** Receives a whole RMPP transfer once, however often its segments were sent. */
  default void onTransfer(MadOrigin origin, MadMessage transfer) {}

  /** Hears once of an RMPP transfer that was given up. */
  default void onIncomplete(MadOrigin origin, IncompleteTransfer transfer) {}
}
