package io.restitch.rdma.ud;

import io.restitch.reassembly.DropReason;
import io.restitch.reassembly.Missing;

/** Hears what a {@link UdTracker} finds. No method may feed or finish the tracker. */
@FunctionalInterface
public interface UdListener {
  /** Receives an active message once, as a view that is valid until this method returns. */
  void onMessage(UdMessage message);

  /** Hears of PSNs that never came, though later ones did. The view is valid until it returns. */
  default void onGap(UdStream stream, DropReason reason, Missing missing) {}

  /** Hears that a stream goes on as a new connection, before any message of that connection. */
  default void onRestart(UdStream stream) {}
}
