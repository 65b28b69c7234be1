package io.restitch.rdma.capture;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Where a capture's bytes come from. Each kind chooses the memory that it fills fastest. */
interface Source extends Closeable {
  /** Returns a buffer that {@link #read} accepts. */
  ByteBuffer allocate(int capacity);

  /** Returns how many bytes there are, as far as that is known. */
  default long expectedBytes() throws IOException {
    return Long.MAX_VALUE;
  }

  /** Adds what is at hand to the buffer, waiting only for the first byte; or returns -1. */
  int read(ByteBuffer into) throws IOException;

  /** A regular file, which the kernel copies straight into native memory. */
  final class OfFile implements Source {
    private final FileChannel channel;

    OfFile(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public ByteBuffer allocate(int capacity) {
      return ByteBuffer.allocateDirect(capacity);
    }

    @Override
    public long expectedBytes() throws IOException {
      return channel.size();
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
      return channel.read(into);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  /** A stream, which fills an array. */
  final class OfStream implements Source {
    private final InputStream in;

    OfStream(InputStream in) {
      this.in = in;
    }

    @Override
    public ByteBuffer allocate(int capacity) {
      return ByteBuffer.allocate(capacity);
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The buffer came from allocate.
    public int read(ByteBuffer into) throws IOException {
      int count = in.read(into.array(), into.position(), into.remaining());
      into.position(into.position() + Math.max(count, 0));
      return count;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
