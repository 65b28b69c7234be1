package io.restitch.rdma.capture;

import java.io.IOException;

/** A capture is damaged or is no capture. The message is a sentence naming the cause and place. */
public final class CaptureException extends IOException {
  private static final long serialVersionUID = 1;

  private final long offset;

  CaptureException(String sentence, long offset) {
    super(sentence);
    this.offset = offset;
  }

  /** Returns where the unreadable part starts, counted in uncompressed bytes. */
  public long offset() {
    return offset;
  }
}
