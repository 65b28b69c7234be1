package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.HexFormat;
import java.util.Objects;

/**
 * Standard output, buffered. Text goes out as printable ASCII only, so nothing in a capture can
 * steer a terminal or forge a line. A write that fails throws {@link ReaderGone} or {@link
 * Failure}.
 */
final class Output extends OutputStream {
  private static final int CHUNK = 4096;

  /** Whoever read the output has stopped, as {@code head} does. That is no error. */
  static final class ReaderGone extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final OutputStream target;
  private final byte[] buffer = new byte[1 << 16];
  private final char[] chars = new char[CHUNK];
  private int size;

  Output(OutputStream target) {
    this.target = target;
  }

  /** Writes text and a line end, and empties {@code text} for the next line. */
  void line(StringBuilder text) {
    text(text);
    write('\n');
  }

  void line(String text) {
    line(new StringBuilder(text));
  }

  /** Writes part of a line, and empties {@code text}. */
  void text(StringBuilder text) {
    for (int from = 0; from < text.length(); from += CHUNK) {
      int count = Math.min(CHUNK, text.length() - from);
      text.getChars(from, from + count, chars, 0);
      printable(count);
    }
    text.setLength(0);
  }

  private void printable(int count) {
    if (count > buffer.length - size) {
      flush();
    }
    // Copying first and looking afterwards keeps the loop free of branches.
    int outside = 0;
    for (int i = 0; i < count; i++) {
      outside |= (chars[i] - ' ') | ('~' - chars[i]);
      buffer[size + i] = (byte) chars[i];
    }
    if (outside >= 0) {
      size += count;
      return;
    }
    for (int i = 0; i < count; i++) {
      char c = chars[i];
      String shown = c >= ' ' && c <= '~' ? String.valueOf(c) : escape(c);
      shown.chars().forEach(this::write);
    }
  }

  /** Returns how a character that must not reach a terminal is shown. */
  static String escape(char c) {
    return "\\u" + HexFormat.of().toHexDigits(c);
  }

  @Override
  public void write(int b) {
    if (size == buffer.length) {
      flush();
    }
    buffer[size++] = (byte) b;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    while (length > 0) {
      if (size == buffer.length) {
        flush();
      }
      int count = Math.min(length, buffer.length - size);
      System.arraycopy(bytes, offset, buffer, size, count);
      size += count;
      offset += count;
      length -= count;
    }
  }

  @Override
  public void flush() {
    int count = size;
    size = 0;
    try {
      if (count > 0) {
        target.write(buffer, 0, count);
      }
    } catch (IOException e) {
      throw isBrokenPipe(e) ? new ReaderGone() : new Failure("cannot write the output", e);
    }
  }

  // The JDK gives only the system's translated words, so break a pipe to learn them.
  private static boolean isBrokenPipe(IOException failure) {
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (var sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException broken) {
      return Objects.equals(broken.getMessage(), failure.getMessage());
    }
  }
}
