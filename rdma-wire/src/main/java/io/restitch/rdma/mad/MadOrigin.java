package io.restitch.rdma.mad;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where in a capture a MAD or a transfer was, as a view that is valid until its handler returns.
 */
public final class MadOrigin {
  private @Nullable Flow flow;
  private int srcQp;
  private int psn;
  private long frame;
  private long timeNs;

  MadOrigin() {}

  MadOrigin start(Flow flow, Packet packet) {
    this.flow = flow;
    srcQp = packet.deth().srcQp();
    psn = packet.psn();
    return advance(packet);
  }

  MadOrigin advance(Packet packet) {
    frame = packet.frame();
    timeNs = packet.timeNs();
    return this;
  }

  /** Returns the source, the destination and the destination's queue pair. It may be kept. */
  public Flow flow() {
    return Objects.requireNonNull(flow);
  }

  /** Returns the sender's queue pair. */
  public int srcQp() {
    return srcQp;
  }

  /** Returns the PSN of the first packet seen. */
  public int psn() {
    return psn;
  }

  /** Returns the frame of the last packet seen, which for a whole transfer completed it. */
  public long frame() {
    return frame;
  }

  /** Returns the time of that frame. */
  public long timeNs() {
    return timeNs;
  }

  @Override
  public String toString() {
    return flow + " frame=" + frame;
  }
}
