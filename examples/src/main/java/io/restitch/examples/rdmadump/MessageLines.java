package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Host;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The part of a message's line that all kinds share. A line is {@link #begin}, then one of {@link
 * #whole} and {@link #partial}, then the kind's own fields, then {@link #end}.
 */
final class MessageLines {
  private final Options options;
  private final Line line;
  private final Payload payload = new Payload();
  private final StringBuilder detail = new StringBuilder();
  private final @Nullable Extractor extractor;
  private Kind kind = Kind.SEND;
  private long frame;
  private boolean hasBytes;

  MessageLines(Options options, Census census, Output out) {
    this.options = options;
    line = options.json() ? new Json(out) : new Text(out, census);
    extractor = options.extract() == null ? null : new Extractor(options.extract());
  }

  boolean begin(Kind kind, Flow flow, int psn, long frame, long timeNs) {
    return begin(kind, flow.source(), flow.destination(), flow.destQp(), psn, frame, timeNs);
  }

  /** Starts a line, or returns false if the message is not wanted. */
  boolean begin(Kind kind, Host from, Host to, int destQp, int psn, long frame, long timeNs) {
    if (!options.kinds().contains(kind) || !options.filter().keeps(from, to, destQp)) {
      return false;
    }
    this.kind = kind;
    this.frame = frame;
    hasBytes = false;
    detail.setLength(0);
    line.begin(kind, frame, timeNs).route(from, to, destQp).number("psn", psn);
    return true;
  }

  /** Describes a whole message, whose first {@code length} bytes were captured. */
  Line whole(MemorySegment buffer, long offset, int length, long wireLength) {
    payload.wrap(buffer, offset, length, wireLength);
    hasBytes = true;
    line.number("length", wireLength).outcome(null);
    if (payload.isCut()) {
      line.number("captured", length);
    } else if (options.json()) {
      line.text("sha256", payload.sha256());
    }
    return line;
  }

  /** Describes a message that was given up. The caller adds what is missing. */
  Line partial(long length, Enum<?> reason) {
    return line.number("length", length).outcome(Words.of(reason));
  }

  /** Returns where the library's own description of the message goes. */
  StringBuilder detail() {
    return detail;
  }

  /** Ends the line, also when its payload cannot be extracted. */
  void end() {
    try {
      if (hasBytes && extractor != null) {
        line.text("file", extractor.write(kind, frame, payload));
      }
      if (hasBytes && options.payload()) {
        line.payload(payload);
      }
      if (!detail.isEmpty()) {
        line.detail(detail);
      }
    } finally {
      line.end();
    }
  }
}
