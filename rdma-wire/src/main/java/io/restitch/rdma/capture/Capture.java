package io.restitch.rdma.capture;

import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.PacketHandler;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pcap or pcapng capture, plain or gzipped, once from start to end.
 *
 * <p>A capture of any size streams through one reused buffer, with no garbage per frame. On a pipe
 * a frame is delivered as soon as its last byte arrives. Damage ends the reading with a {@link
 * CaptureException}, after every frame before it. An instance belongs to one thread at a time.
 */
@SuppressWarnings("EnumOrdinal") // Counters are an array by constant, which boxes nothing.
public final class Capture implements Closeable {
  private final Frame frame = new Frame();
  private final long[] counts = new long[Packet.Result.values().length];
  private final @Nullable Feed feed;
  private final Window raw;
  private final Window window;
  private final Format format;
  private boolean closed;

  private Capture(InputStream source, @Nullable Feed feed) throws IOException {
    this.feed = feed;
    Closeable opened = source;
    try {
      raw = new Window(source);
      boolean gzip = raw.require(2) && raw.u16(0) == 0x1F8B;
      window = gzip ? Gunzip.open(raw) : raw;
      opened = window;
      int magic = window.require(4) ? window.i32(0) : 0;
      if (magic == Pcapng.SECTION_HEADER) {
        format = new Pcapng(window, frame);
      } else if (Pcap.isMagic(magic)) {
        format = new Pcap(window, frame);
      } else {
        throw Foreign.explain(window, gzip);
      }
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  /**
   * Opens a file, a named pipe or a device such as {@code /dev/stdin}, and reads its header.
   *
   * @throws CaptureException if it holds no capture
   */
  public static Capture open(Path path) throws IOException {
    BasicFileAttributes kind = Files.readAttributes(path, BasicFileAttributes.class);
    if (kind.isDirectory()) {
      throw new CaptureException("The input is a directory, not a capture.", 0);
    }
    if (!path.getFileSystem().equals(FileSystems.getDefault())) {
      return open(Files.newInputStream(path));
    }
    path.getFileSystem().provider().checkAccess(path, AccessMode.READ); // For its exception type.
    // Unlike a channel, a FileInputStream can tell whether a pipe has bytes at hand.
    var in = new FileInputStream(path.toFile());
    return kind.isRegularFile() ? new Capture(in, null) : open(in);
  }

  /**
   * Reads a capture's header from a stream, which needs no buffering. The stream is closed with the
   * capture, or at once if this fails.
   *
   * @throws CaptureException if it holds no capture
   */
  public static Capture open(InputStream in) throws IOException {
    Feed feed = new Feed(in);
    return new Capture(feed, feed);
  }

  /**
   * Sets what to do before waiting for input, such as flushing output. Every whole frame that has
   * arrived has been delivered by then. It never runs for a regular file.
   */
  public Capture onIdle(Runnable action) {
    if (feed != null) {
      feed.onIdle(action);
    }
    return this;
  }

  /**
   * Moves {@link #frame()} to the next frame, or returns false at the end.
   *
   * @throws CaptureException if the capture is damaged here
   */
  public boolean next() throws IOException {
    if (closed) {
      throw new IllegalStateException("the capture is closed");
    }
    return format.next();
  }

  /** Returns the one view that shows the current frame, also while a handler runs. */
  public Frame frame() {
    return frame;
  }

  /**
   * Hands every remaining frame to {@code handler}.
   *
   * @throws CaptureException at damage, after the frames before it
   */
  public void forEachFrame(FrameHandler handler) throws IOException {
    while (next()) {
      handler.onFrame(frame);
    }
  }

  /**
   * Hands every remaining RDMA packet to {@code handler}, and {@linkplain #count counts} the frames
   * that hold none. To see those too, call {@link Frame#decode} from {@link #forEachFrame}.
   *
   * @throws CaptureException at damage, after the packets before it
   */
  public void forEachPacket(PacketHandler handler) throws IOException {
    Packet packet = new Packet();
    while (next()) {
      Packet.Result result = frame.decode(packet);
      counts[result.ordinal()]++;
      if (result == Packet.Result.OK) {
        handler.onPacket(packet);
      }
    }
  }

  /** Returns how many frames {@link #forEachPacket} has decoded with {@code result}. */
  public long count(Packet.Result result) {
    return counts[result.ordinal()];
  }

  /** Returns the bytes used so far, before any inflating, so that it ends at the file's size. */
  public long bytesRead() {
    return raw.position();
  }

  /** Closes the file or stream. */
  @Override
  public void close() throws IOException {
    closed = true;
    window.close();
  }
}
