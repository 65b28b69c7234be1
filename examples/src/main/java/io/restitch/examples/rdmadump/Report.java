package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportTracker;
import java.util.List;

/** What a command makes of a capture. */
interface Report extends TransportListener {
  /** Is called before the first frame, once the report listens to {@code transport}. */
  default void start(TransportTracker transport) {}

  /** Sees a frame that holds no packet for the trackers. */
  default void onOtherFrame(Frame frame, Packet.Result result) {}

  /** Prints what is left, after the trackers have finished. */
  default void end() {}

  /** Returns sentences on what it could not show, besides the frames that held no good packet. */
  default List<String> leftOut() {
    return List.of();
  }
}
