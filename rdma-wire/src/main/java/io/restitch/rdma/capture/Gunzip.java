package io.restitch.rdma.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Inflates a window's gzip members. It closes three gaps in {@link GZIPInputStream}, which drops
 * what it inflated in the call that met damage, takes a damaged later member for the end, and
 * recurses once for each empty member. A read may return 0.
 */
final class Gunzip extends GZIPInputStream {
  private static final int INPUT_BYTES = 64 * 1024;
  private static final int TRAILER_BYTES = 8;

  private final Window compressed;
  private long filledTo;
  private long inflatedBytes;
  private boolean reading;
  private @Nullable CaptureException damage;

  private Gunzip(Window compressed) throws IOException {
    super(new Unread(compressed), INPUT_BYTES);
    this.compressed = compressed;
  }

  /** Returns a window on the inflated bytes, which closes {@code compressed} with itself. */
  static Window open(Window compressed) throws IOException {
    try {
      return new Window(new Gunzip(compressed));
    } catch (EOFException | ZipException e) {
      throw explain(e, compressed.position(), 0);
    }
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (damage != null) {
      throw damage;
    }
    if (reading) {
      return 0; // A new member has begun; the window's loop asks again.
    }
    long before = inf.getBytesWritten();
    int count;
    try {
      reading = true;
      count = super.read(into, offset, length);
    } catch (EOFException | ZipException e) {
      count = (int) Math.max(0, inf.getBytesWritten() - before);
      long at = e instanceof EOFException ? compressed.position() : inflatedTo();
      damage = explain(e, at, inflatedBytes + count);
    } finally {
      reading = false;
    }
    if (count < 0
        && (inflatedTo() + TRAILER_BYTES < compressed.position() || compressed.require(1))) {
      long at = inflatedTo() + TRAILER_BYTES;
      damage = explain(new ZipException("what follows is no gzip member"), at, inflatedBytes);
      throw damage;
    }
    inflatedBytes += Math.max(count, 0);
    return count;
  }

  @Override
  protected void fill() throws IOException {
    super.fill();
    filledTo = compressed.position();
  }

  private long inflatedTo() {
    return filledTo - inf.getRemaining();
  }

  private static CaptureException explain(IOException e, long at, long inflatedBytes) {
    String sentence =
        e instanceof EOFException
            ? "The gzip data is cut short at compressed byte " + at + "."
            : "The gzip data is damaged near compressed byte " + at + ": " + e.getMessage() + ".";
    return new CaptureException(sentence, inflatedBytes);
  }

  private static final class Unread extends InputStream {
    private final Window window;
    private final byte[] one = new byte[1];

    Unread(Window window) {
      this.window = window;
    }

    @Override
    public int read() throws IOException {
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return window.drain(into, offset, length);
    }

    /** Never 0, which some JDKs take to mean that no member follows, even on a pipe. */
    @Override
    public int available() {
      return 1;
    }

    @Override
    public void close() throws IOException {
      window.close();
    }
  }
}
