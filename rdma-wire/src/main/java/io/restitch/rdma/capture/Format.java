package io.restitch.rdma.capture;

import java.io.IOException;

/** Reads the records of one file format from a window, into a frame. */
abstract sealed class Format permits Pcap, Pcapng {
  /** The longest record or block that is believed. */
  static final int MAX_RECORD_BYTES = 16 * 1024 * 1024;

  static final long NS_PER_SECOND = 1_000_000_000;

  final Window window;
  final Frame frame;

  Format(Window window, Frame frame) {
    this.window = window;
    this.frame = frame;
  }

  /** Moves the frame on, or returns false at a clean end. A fault consumes nothing. */
  abstract boolean next() throws IOException;

  /** Makes the first {@code length} bytes of {@code what} available. */
  final void require(int length, String what) throws IOException {
    if (!window.require(length)) {
      throw fault(
          "is cut short", what + " needs " + length + " bytes and has " + window.available());
    }
  }

  final CaptureException damaged(String cause) {
    return fault("is damaged", cause);
  }

  private CaptureException fault(String state, String cause) {
    long at = window.position();
    String after = frame.number() == 0 ? "before the first frame" : "after frame " + frame.number();
    return new CaptureException(
        "The capture " + state + " at byte " + at + ", " + after + ": " + cause + ".", at);
  }
}
