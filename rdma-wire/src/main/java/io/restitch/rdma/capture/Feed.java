package io.restitch.rdma.capture;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The user's stream, with a call before any read that may have to wait. */
final class Feed extends FilterInputStream {
  private @Nullable Runnable onIdle;

  Feed(InputStream in) {
    super(in);
  }

  void onIdle(Runnable action) {
    onIdle = action;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (onIdle != null && !hasBytesAtHand()) {
      onIdle.run();
    }
    return in.read(into, offset, length);
  }

  private boolean hasBytesAtHand() {
    try {
      return in.available() > 0;
    } catch (IOException cannotTell) { // Channel streams on a pipe; a real fault recurs in read.
      return false;
    }
  }
}
