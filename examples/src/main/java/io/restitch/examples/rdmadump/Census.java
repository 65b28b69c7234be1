package io.restitch.examples.rdmadump;

import io.restitch.rdma.capture.Frame;
import io.restitch.rdma.capture.LinkType;
import io.restitch.rdma.transport.Packet;

/** Counts the frames of a capture by what they turned out to be, whatever the filter. */
@SuppressWarnings("EnumOrdinal") // Ordinals index an array of counts, and never leave the class.
final class Census {
  private final long[] byResult = new long[Packet.Result.values().length];
  private long frames;
  private long ipoibFrames;
  private int unknownLinkType = -1;
  private long firstNs;
  private long earliestNs;
  private long latestNs;
  private long lastNs;
  private boolean damaged;

  void add(Frame frame, Packet.Result result) {
    long timeNs = frame.timeNs();
    if (frames++ == 0) {
      firstNs = timeNs;
      earliestNs = timeNs;
      latestNs = timeNs;
    }
    earliestNs = Math.min(earliestNs, timeNs);
    latestNs = Math.max(latestNs, timeNs);
    lastNs = timeNs;
    byResult[result.ordinal()]++;
    if (frame.isIpoib()) {
      ipoibFrames++;
    } else if (frame.linkType() == LinkType.OTHER) {
      unknownLinkType = frame.linkTypeCode();
    }
  }

  void markDamaged() {
    damaged = true;
  }

  boolean isDamaged() {
    return damaged;
  }

  long frames() {
    return frames;
  }

  long frames(Packet.Result result) {
    return byResult[result.ordinal()];
  }

  /** Returns how many frames look like RDMA, or may be, but could not be decoded. */
  long undecoded() {
    return frames - frames(Packet.Result.OK) - frames(Packet.Result.NOT_RDMA);
  }

  long ipoibFrames() {
    return ipoibFrames;
  }

  /** Returns a link type that was met and is not decoded, or -1. */
  int unknownLinkType() {
    return unknownLinkType;
  }

  /** Returns the time of the first frame, from which printed times count. */
  long firstNs() {
    return firstNs;
  }

  /** Returns the time of the frame that was read last. */
  long lastNs() {
    return lastNs;
  }

  long durationNs() {
    return latestNs - earliestNs;
  }
}
