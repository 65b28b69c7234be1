package io.restitch.rdma.ipoib;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.sequencing.Arguments;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A reusable writer of a {@link LinkAddress}. */
public final class LinkAddressWriter {
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;

  /** Creates a writer with no place to write. */
  public LinkAddressWriter() {}

  /** Starts an address of zeros. */
  public LinkAddressWriter wrap(MemorySegment buffer, long offset) {
    Objects.checkFromIndexSize(offset, LinkAddress.LENGTH, buffer.byteSize());
    this.buffer = buffer;
    this.offset = offset;
    BigEndian.put32(buffer, offset, 0);
    return gid(0, 0);
  }

  /** Sets the kinds of connection that the interface accepts besides datagrams. */
  public LinkAddressWriter connected(boolean reliable, boolean unreliable) {
    int flags = reliable ? LinkAddress.RELIABLE_CONNECTED : 0;
    BigEndian.put8(buffer, offset, flags | (unreliable ? LinkAddress.UNRELIABLE_CONNECTED : 0));
    return this;
  }

  /** Sets the number of the interface's UD queue pair. */
  public LinkAddressWriter qpn(int qpn) {
    BigEndian.put24(buffer, offset + 1, Arguments.within("qpn", qpn, 0, 0xFF_FFFF));
    return this;
  }

  /** Sets the GID, as its first and last 8 bytes. */
  public LinkAddressWriter gid(long high, long low) {
    BigEndian.put64(buffer, offset + 4, high);
    BigEndian.put64(buffer, offset + 12, low);
    return this;
  }
}
