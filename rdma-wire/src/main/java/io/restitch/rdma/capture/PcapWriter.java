package io.restitch.rdma.capture;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.restitch.sequencing.Arguments;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Writes frames as a little-endian pcap file with times in nanoseconds. It buffers, makes no
 * garbage per frame, and belongs to one thread at a time.
 */
public final class PcapWriter implements Closeable, Flushable {
  /** The most bytes of one frame that a file can hold. */
  public static final int MAX_FRAME_BYTES = Pcap.USUAL_SNAP_LENGTH;

  private static final long MAX_TIME_NS = (1L << 32) * Format.NS_PER_SECOND - 1;

  private final byte[] array = new byte[Pcap.RECORD_HEADER_BYTES + MAX_FRAME_BYTES];
  private final ByteBuffer pending = ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
  private final OutputStream out;
  private boolean closed;

  private PcapWriter(OutputStream out, LinkType linkType) {
    this.out = out;
    pending.putInt(Pcap.MAGIC_NANOSECONDS).putShort((short) 2).putShort((short) 4);
    pending.putLong(0).putInt(MAX_FRAME_BYTES).putInt(linkType.code());
  }

  /** Creates or replaces a file of frames that start as {@code linkType} says. */
  public static PcapWriter create(Path path, LinkType linkType) throws IOException {
    checkWritable(linkType);
    return new PcapWriter(Files.newOutputStream(path), linkType);
  }

  /** Starts a capture on a stream, which is closed with the writer. */
  public static PcapWriter create(OutputStream out, LinkType linkType) {
    checkWritable(linkType);
    return new PcapWriter(out, linkType);
  }

  /** Adds a whole frame, captured {@code timeNs} after the start of 1970. */
  public void write(long timeNs, MemorySegment buffer, long offset, int length) throws IOException {
    write(timeNs, buffer, offset, length, length);
  }

  /** Adds the first {@code capturedLength} bytes of a frame that had {@code wireLength}. */
  public void write(
      long timeNs, MemorySegment buffer, long offset, int capturedLength, int wireLength)
      throws IOException {
    if (closed) {
      throw new IllegalStateException("the writer is closed");
    }
    Arguments.within("timeNs", timeNs, 0, MAX_TIME_NS);
    Arguments.within("capturedLength", capturedLength, 0, MAX_FRAME_BYTES);
    Arguments.within("wireLength", wireLength, Math.max(1, capturedLength), Integer.MAX_VALUE);
    Objects.checkFromIndexSize(offset, capturedLength, buffer.byteSize());
    if (pending.remaining() < Pcap.RECORD_HEADER_BYTES + capturedLength) {
      drain();
    }
    int frameAt = pending.position() + Pcap.RECORD_HEADER_BYTES;
    MemorySegment.copy(buffer, JAVA_BYTE, offset, array, frameAt, capturedLength);
    pending.putInt((int) (timeNs / Format.NS_PER_SECOND));
    pending.putInt((int) (timeNs % Format.NS_PER_SECOND));
    pending.putInt(capturedLength).putInt(wireLength).position(frameAt + capturedLength);
  }

  /** Passes everything written so far on to the file or stream. */
  @Override
  public void flush() throws IOException {
    drain();
    out.flush();
  }

  /** Flushes, and closes the file or stream. */
  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (out) {
        drain();
      }
    }
  }

  private void drain() throws IOException {
    out.write(array, 0, pending.position());
    pending.clear();
  }

  private static void checkWritable(LinkType linkType) {
    if (linkType == LinkType.OTHER) {
      throw new IllegalArgumentException("linkType must have a code: " + linkType);
    }
  }
}
